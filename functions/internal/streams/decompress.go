package streams

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"runtime"
)

const inflateBytes = 32 << 10 // deflate's window, the most that one read gives

var errTrailingBytes = errors.New("decompression failed: there are bytes after the end of the compressed data")

// decompressor lets input be pushed to Go's decoders, which pull theirs: the
// decoder runs as a coroutine that pauses when it has output or needs input.
type decompressor struct {
	input  *feed
	resume func() ([]byte, bool)
}

// feed is the coroutine's side.
type feed struct {
	data  []byte
	last  bool // no data will follow
	err   error
	pause func(output []byte) bool
}

func newDecompressor(f format) *decompressor {
	input := &feed{}
	resume, stop := iter.Pull(func(pause func([]byte) bool) {
		input.pause = pause
		input.err = input.decode(f)
	})
	d := &decompressor{input: input, resume: resume}
	runtime.AddCleanup(d, func(stop func()) { stop() }, stop) // a script may drop a stream half read
	return d
}

// next returns output that is valid until the next call, or nil once the input is spent.
func (d *decompressor) next() ([]byte, error) {
	defer runtime.KeepAlive(d)
	output, running := d.resume()
	switch {
	case running:
		return output, nil
	case d.input.err != nil:
		return nil, fmt.Errorf("decompression failed: %w", d.input.err)
	case len(d.input.data) > 0:
		return nil, errTrailingBytes
	}
	return nil, nil
}

func (f *feed) decode(kind format) error {
	decoder, err := kind.reader(f)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	for buffer := make([]byte, inflateBytes); err == nil; {
		var n int
		if n, err = decoder.Read(buffer); n > 0 && !f.pause(buffer[:n]) {
			return nil
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (f *feed) wait() error {
	for len(f.data) == 0 {
		if f.last || !f.pause(nil) {
			f.last = true
			return io.EOF
		}
	}
	return nil
}

func (f *feed) Read(p []byte) (int, error) {
	err := f.wait()
	n := copy(p, f.data)
	f.data = f.data[n:]
	return n, err
}

// ReadByte keeps the decoder from buffering, and so from reading past its end.
func (f *feed) ReadByte() (byte, error) {
	if err := f.wait(); err != nil {
		return 0, err
	}
	b := f.data[0]
	f.data = f.data[1:]
	return b, nil
}
