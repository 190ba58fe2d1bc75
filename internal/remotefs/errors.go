package remotefs

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"syscall"

	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/wire"
)

const maxErrorBytes = 1 << 10

// kinds returns the errors that callers tell apart. They travel by their place
// here, since the systems at the two ends may number them differently.
func kinds() []error {
	return []error{io.EOF, fs.ErrNotExist, fs.ErrExist, syscall.ENOSPC, syscall.EDQUOT, syscall.EMFILE, syscall.ENFILE, vfs.ErrUnreachable}
}

// farError is what a call failed with on the server, or on the way.
type farError struct {
	text string
	kind error // or nil
}

func (e farError) Error() string { return e.text }
func (e farError) Unwrap() error { return e.kind }

func encodeError(w *wire.Writer, err error) {
	if w.Bool(err != nil); err != nil {
		text := err.Error()
		w.Text(text[:min(len(text), maxErrorBytes)])
		w.Int(int64(1 + slices.IndexFunc(kinds(), func(kind error) bool { return errors.Is(err, kind) })))
	}
}

func decodeError(in *wire.Reader) error {
	if !in.Bool() {
		return nil
	}
	err := farError{text: in.Text()}
	if place := in.AtMost(uint64(len(kinds()))); place > 0 {
		err.kind = kinds()[place-1]
	}
	return err
}

// unreachable keeps the cause as text: a stream's io.EOF is not a file's.
func unreachable(cause error) error {
	return farError{"no answer: " + cause.Error(), vfs.ErrUnreachable}
}
