package coding

import (
	"bufio"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	brrr "github.com/molecule-man/go-brrr"
)

const decoderBytes = 128 << 10 // buffers and tables, and all of gzip's window

type decoder struct {
	coder  Coder
	name   string
	source io.ReadCloser
	length int64 // of source

	started bool
	plain   io.Reader
	release func()
	err     error
}

func (d *decoder) Read(p []byte) (n int, err error) {
	if !d.started {
		d.started = true
		d.fail(d.start())
	}
	if d.err == nil {
		n, err = d.plain.Read(p)
		d.fail(err)
	}
	return n, d.err
}

func (d *decoder) fail(err error) {
	if d.err = err; err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a failure, not an end
		d.err = fmt.Errorf("decode %s: %w", d.name, err)
	}
}

func (d *decoder) start() error {
	source := bufio.NewReader(d.source)
	first, err := source.Peek(1)
	if err != nil {
		return err // a body of no bytes is taken as empty
	}
	need := int64(decoderBytes)
	if d.name == brotliCoding {
		need += brotliWindow(first[0])
	}
	if d.release, err = d.coder.reserve(need); err != nil {
		return err
	}
	if d.name == brotliCoding {
		d.plain = brrr.NewReader(source)
		return nil
	}
	d.plain, err = gzip.NewReader(source)
	return err
}

// brotliWindow bounds the window that a stream's first byte asks for (RFC 7932, 9.1).
func brotliWindow(first byte) int64 {
	if first&1 == 0 {
		return 1 << 16
	}
	return 1 << (17 + first>>1&7)
}

func (d *decoder) Close() error {
	if d.release != nil {
		d.release()
	}
	d.started, d.plain, d.err = true, nil, io.ErrClosedPipe
	return d.source.Close()
}
