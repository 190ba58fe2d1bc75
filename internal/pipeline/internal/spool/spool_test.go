package spool

import (
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

func shared(t *testing.T, s *Spool, key byte, text string) *File {
	t.Helper()
	file, err := s.Shared(t.Context(), Key{key}, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// contents reads and closes a file.
func contents(t *testing.T, file *File) string {
	t.Helper()
	section := file.Section(0, file.Size)
	defer section.Close()
	file.Close()
	data, err := io.ReadAll(section)
	if err != nil {
		t.Error(err)
	}
	return string(data)
}

func TestFilesOfAnySizeReadBackAndLeaveNothing(t *testing.T) {
	dir := t.TempDir() + "/made/on/demand"
	s := New(dir, DefaultLimits())
	for _, size := range []int{0, 1, MemoryBytes, MemoryBytes + 1, 5 * MemoryBytes} {
		text := strings.Repeat("0123456", size/7+1)[:size]
		file, err := s.Write(iotest.HalfReader(strings.NewReader(text)))
		if err != nil {
			t.Fatal(err)
		}
		if want := fmt.Sprintf("%x", md5.Sum([]byte(text))); file.MD5 != want || contents(t, file) != text {
			t.Errorf("%d bytes did not read back", size)
		}
	}
	if names, err := os.ReadDir(dir); err != nil || len(names) > 0 || s.used != 0 {
		t.Errorf("left %v and %d bytes, error %v", names, s.used, err)
	}
}

func TestCallersWhoArriveTogetherShareOneFile(t *testing.T) {
	s := New(t.TempDir(), DefaultLimits())
	got := make([]string, 16)
	var group sync.WaitGroup
	for i := range got {
		group.Go(func() { got[i] = contents(t, shared(t, s, 1, fmt.Sprint("from ", i))) })
	}
	group.Wait()
	for _, text := range got {
		if text != got[0] {
			t.Fatalf("callers read %q", got)
		}
	}
}

func TestAFailedFillIsNotKept(t *testing.T) {
	s := New(t.TempDir(), DefaultLimits())
	broken := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := s.Shared(t.Context(), Key{1}, broken); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Fatalf("got %v", err)
	}
	if got := contents(t, shared(t, s, 1, "whole")); got != "whole" {
		t.Errorf("read %q", got)
	}
}

func TestLimitsEvictIdleFilesAndThenRefuse(t *testing.T) {
	s := New(t.TempDir(), Limits{FileBytes: 4, TotalBytes: 8, KeptFiles: 8, Keep: time.Hour})
	if _, err := s.Write(strings.NewReader("12345")); !errors.Is(err, ErrTooLarge) {
		t.Errorf("an oversized file: %v", err)
	}
	first, second := shared(t, s, 1, "1111"), shared(t, s, 2, "2222")
	if _, err := s.Write(strings.NewReader("3")); !errors.Is(err, ErrFull) {
		t.Errorf("with all space in use: %v", err)
	}
	first.Close()
	if got := contents(t, shared(t, s, 3, "3333")) + contents(t, shared(t, s, 1, "new")) + contents(t, second); got != "3333new2222" {
		t.Errorf("read %q", got)
	}
}

func TestOnlyReadingProlongsAFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(t.TempDir(), DefaultLimits())
		shared(t, s, 1, "read").Close()
		shared(t, s, 2, "measured").Close()
		for range 3 {
			time.Sleep(s.limits.Keep * 2 / 3)
			if got := contents(t, shared(t, s, 1, "again")); got != "read" {
				t.Fatalf("a file in use was replaced by %q", got)
			}
			shared(t, s, 2, "fresh").Close()
		}
		if got := contents(t, shared(t, s, 2, "fresh")); got != "fresh" {
			t.Errorf("a file that was only measured still holds %q", got)
		}
		time.Sleep(3 * s.limits.Keep)
		synctest.Wait()
		if s.used != 0 || len(s.kept) != 0 {
			t.Errorf("%d bytes in %d files never expired", s.used, len(s.kept))
		}
	})
}
