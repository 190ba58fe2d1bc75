package coding

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/gzip"
	brrr "github.com/molecule-man/go-brrr"
)

const (
	encoderBytes     = 2 << 20 // about what either compressor holds
	inputBytes       = 32 << 10
	brotliLevel      = 4
	brotliWindowBits = 18
)

type compressor interface {
	io.WriteCloser
	Flush() error
}

// encoder compresses as it is read, and so needs no goroutine.
type encoder struct {
	coder  Coder
	name   string
	source io.ReadCloser
	live   bool // the source may pause, so what it has given must not be held back

	writer  compressor
	release func()
	input   []byte
	output  bytes.Buffer
	err     error // what follows output
}

func (e *encoder) Read(p []byte) (int, error) {
	for e.output.Len() == 0 {
		switch {
		case e.err != nil:
			return 0, e.err
		case e.writer == nil:
			e.err = e.start()
		default:
			e.err = e.step()
		}
	}
	return e.output.Read(p)
}

func (e *encoder) start() (err error) {
	if e.release, err = e.coder.reserve(encoderBytes); err != nil {
		return err
	}
	e.input = make([]byte, inputBytes)
	if e.name == gzipCoding {
		e.writer = gzip.NewWriter(&e.output)
		return nil
	}
	e.writer, err = brrr.NewWriterOptions(&e.output, brotliLevel, brrr.WriterOptions{LGWin: brotliWindowBits})
	return err
}

// step writes no trailer after a failure, so a broken body never looks whole.
func (e *encoder) step() error {
	n, readErr := e.source.Read(e.input)
	_, err := e.writer.Write(e.input[:n])
	switch {
	case err != nil:
	case readErr == io.EOF: // a wrapped EOF is a failure, not an end
		err = e.writer.Close()
	case e.live && n > 0:
		err = e.writer.Flush()
	}
	if err != nil {
		return err
	}
	return readErr
}

func (e *encoder) Close() error {
	if e.release != nil {
		e.release()
	}
	return e.source.Close()
}
