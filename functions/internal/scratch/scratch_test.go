package scratch

import (
	"bytes"
	"errors"
	"os"
	"testing"
)

func TestBlocksAreBoundedAndChecked(t *testing.T) {
	dir := t.TempDir()
	space := New(dir, 2*blockBytes)
	a, b := space.File(), space.File()
	defer b.Close()
	block := bytes.Repeat([]byte{7}, blockBytes)
	expect := func(got, want error) {
		t.Helper()
		if !errors.Is(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
	expect(a.Write(0, block), nil)
	expect(a.Write(2, block), errNoBlock)
	expect(a.Write(1, block[1:]), errNoBlock)
	expect(a.Write(1, block), nil)
	expect(b.Write(0, block), errFull)
	if names, _ := os.ReadDir(dir); len(names) > 0 {
		t.Errorf("a crash would leave %s", names[0].Name())
	}

	_, err := a.file.WriteAt([]byte{8}, 5)
	expect(err, nil)
	_, err = a.Read(0)
	expect(err, errDamaged)
	if data, err := a.Read(1); err != nil || !bytes.Equal(data, block) {
		t.Errorf("read %d bytes: %v", len(data), err)
	}

	a.Close()
	expect(a.Write(0, block), errClosed)
	_, err = a.Read(0)
	expect(err, errNoBlock)
	expect(b.Write(0, block), nil)
}
