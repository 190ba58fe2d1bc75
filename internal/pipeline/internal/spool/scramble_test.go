package spool

import (
	"bytes"
	"io"
	"strings"
	"testing"
)

func TestTheDiskSeesNoPlainBytes(t *testing.T) {
	text := strings.Repeat("top secret ", MemoryBytes/4)
	file := shared(t, New(t.TempDir(), DefaultLimits()), 1, text)
	defer file.Close()
	raw, err := io.ReadAll(io.NewSectionReader(file.disk, 0, file.Size))
	if err != nil || len(raw) != len(text) || bytes.Contains(raw, []byte("top secret")) {
		t.Errorf("the disk has %.40q, error %v", raw, err)
	}
	for _, offset := range []int64{0, 1, 15, 16, 4099, MemoryBytes + 7} {
		section := file.Section(offset, 50_000)
		if got, err := io.ReadAll(section); err != nil || string(got) != text[offset:offset+50_000] {
			t.Errorf("from %d: %.40q, error %v", offset, got, err)
		}
		section.Close()
	}
}
