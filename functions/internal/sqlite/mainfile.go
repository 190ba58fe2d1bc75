package sqlite

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
)

// dirtyPages is the most that are held for a commit. More are staged.
const dirtyPages = 256

// mainFile is the database: the Pager's pages under those written since.
type mainFile struct {
	private
	pager Pager
	err   error // the Pager's first

	dirty         map[uint32][]byte
	size          uint32 // in pages
	base          uint32 // the size before the transaction
	staged, wiped bool   // since the last commit
}

func (f *mainFile) Size() (int64, error) { return int64(f.size) * PageBytes, nil }
func (f *mainFile) Close() error         { return nil }

func (f *mainFile) ReadAt(p []byte, offset int64) (int, error) {
	number := uint32(offset / PageBytes)
	if number >= f.size {
		return 0, io.EOF
	}
	page, ok := f.dirty[number]
	if !ok && f.err == nil {
		page, f.err = f.pager.Read(number)
	}
	switch {
	case f.err != nil:
		return 0, f.err
	case len(page) == 0: // SQLite does not write a page that it frees at once
		clear(p)
		return len(p), nil
	}
	return copy(p, page[offset%PageBytes:]), nil
}

func (f *mainFile) WriteAt(p []byte, offset int64) (int, error) {
	if len(p) != PageBytes || offset%PageBytes != 0 {
		f.err = fmt.Errorf("SQLite wrote %d bytes at %d, which is not a page", len(p), offset)
	}
	if f.err == nil && len(f.dirty) == dirtyPages {
		f.staged, f.err = true, f.pager.Stage(f.take())
	}
	if f.err != nil {
		return 0, f.err
	}
	if f.dirty == nil {
		f.dirty = map[uint32][]byte{}
	}
	number := uint32(offset / PageBytes)
	f.dirty[number], f.size = bytes.Clone(p), max(f.size, number+1)
	return len(p), nil
}

func (f *mainFile) Truncate(size int64) error {
	f.size = uint32(size / PageBytes)
	maps.DeleteFunc(f.dirty, func(number uint32, _ []byte) bool { return number >= f.size })
	return nil
}

func (f *mainFile) take() []Page {
	pages := make([]Page, 0, len(f.dirty))
	for number, data := range f.dirty {
		pages = append(pages, Page{number, data})
	}
	clear(f.dirty)
	slices.SortFunc(pages, func(a, b Page) int { return cmp.Compare(a.Number, b.Number) })
	return pages
}

func (f *mainFile) changed() bool {
	return len(f.dirty) > 0 || f.size != f.base || f.staged || f.wiped
}

func (f *mainFile) commit(alarm int64) error {
	f.base, f.staged, f.wiped = f.size, false, false
	return f.pager.Commit(Change{Pages: f.take(), Size: f.size, Alarm: alarm})
}

// forget undoes a transaction that has staged nothing.
func (f *mainFile) forget() { f.dirty, f.size = nil, f.base }

func (f *mainFile) wipe() {
	f.wiped = f.wiped || f.base > 0
	f.base = 0
	f.forget()
}
