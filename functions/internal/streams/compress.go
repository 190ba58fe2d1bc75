package streams

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// codecBufferBytes of output may wait for a reader, so that a script can write
// and close a modest input before it starts to read, as it can on Cloudflare.
const codecBufferBytes = 4 << 20

// format is a kind of compression.
type format struct {
	writer func(io.Writer) io.WriteCloser
	reader func(io.Reader) (io.Reader, error)
}

func (a *API) format(name string) format {
	switch name {
	case "gzip":
		return format{
			func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
			func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
		}
	case "deflate":
		return format{
			func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
			func(r io.Reader) (io.Reader, error) { return zlib.NewReader(r) },
		}
	case "deflate-raw":
		return format{
			func(w io.Writer) io.WriteCloser {
				raw, _ := flate.NewWriter(w, flate.DefaultCompression) // fails only for a bad level
				return raw
			},
			func(r io.Reader) (io.Reader, error) { return flate.NewReader(r), nil },
		}
	}
	panic(a.NewTypeError("The compression format must be either 'deflate', 'deflate-raw' or 'gzip'."))
}

func (a *API) newCodec() *Transform {
	return a.newTransform(a.newReadable(strategy{highWaterMark: codecBufferBytes}, true), strategy{highWaterMark: 1})
}

func (a *API) compressionClass(name string) *js.Class[Transform] {
	return a.subclass(name, func(call js.Call) *Transform {
		var out bytes.Buffer
		t, compressor := a.newCodec(), a.format(a.Text(call, 0)).writer(&out)
		emit := func(err error) goja.Value {
			a.Must(err)
			t.enqueueCopy(out.Next(out.Len()))
			return goja.Undefined()
		}
		t.transform = func(chunk goja.Value) goja.Value {
			_, err := compressor.Write(a.chunkBytes(chunk))
			return emit(err)
		}
		t.flush = func(goja.Value) goja.Value { return emit(compressor.Close()) }
		return t.startAfter(goja.Undefined())
	})
}

func (a *API) decompressionClass(name string) *js.Class[Transform] {
	return a.subclass(name, func(call js.Call) *Transform {
		t, d := a.newCodec(), newDecompressor(a.format(a.Text(call, 0)))
		// A small chunk can hold a vast output, so each piece waits for room.
		var pump algorithm
		pump = func(goja.Value) goja.Value {
			data, err := d.next()
			if a.Must(err); data == nil {
				return goja.Undefined()
			}
			t.enqueueCopy(data)
			return a.then(goja.Undefined(), func(goja.Value) goja.Value { return t.whenWanted(pump, nil) })
		}
		t.transform = func(chunk goja.Value) goja.Value {
			d.input.data = bytes.Clone(a.chunkBytes(chunk))
			return pump(nil)
		}
		t.flush = func(goja.Value) goja.Value {
			d.input.last = true
			return pump(nil)
		}
		return t.startAfter(goja.Undefined())
	})
}
