package webapi

import (
	"bytes"
	"unsafe"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/charset"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/mimetype"
	"github.com/ledgestore/ledge/functions/internal/streams"
)

// DefineBody gives a class body, bodyUsed and the methods that read a body whole.
func DefineBody[T any](s *Scope, c *js.Class[T], of func(*T) *Body, contentType func(*T) string) {
	c.Getter("body", func(this *T) any {
		if b := of(this); b != nil {
			return s.asStream(b).Object()
		}
		return nil
	})
	c.Getter("bodyUsed", func(this *T) any { return of(this).used() })
	defineReaders(s, c, of)
	c.Method("json", func(this *T, _ js.Call) goja.Value {
		return s.consume(of(this), func(data []byte) goja.Value { return s.JSON("parse", s.bodyText(data)) })
	})
	c.Method("blob", func(this *T, _ js.Call) goja.Value {
		return s.consume(of(this), func(data []byte) goja.Value {
			return s.blobs().Wrap(&blob{data: data, mediaType: mimetype.Normal(contentType(this))})
		})
	})
}

// defineReaders gives a class the methods that a Blob shares with a body.
func defineReaders[T any](s *Scope, c *js.Class[T], of func(*T) *Body) {
	reader := func(method string, convert func([]byte) goja.Value) {
		c.Method(method, func(this *T, _ js.Call) goja.Value { return s.consume(of(this), convert) })
	}
	reader("arrayBuffer", func(data []byte) goja.Value { return s.NewBuffer(data) })
	reader("bytes", s.NewUint8Array)
	reader("text", s.bodyText)
}

func (s *Scope) consume(b *Body, convert func([]byte) goja.Value) goja.Value {
	return s.Promise(func(settle js.Settle) {
		source := s.take(b)
		if source == nil {
			source = loop.Bytes(nil)
		}
		loop.ReadAll(source, func(data []byte, err error) {
			if b != nil && b.read != nil {
				b.read()
			}
			settle(func() goja.Value {
				if b != nil && b.failure != nil {
					panic(b.failure)
				}
				if failure := streams.Failure(source); failure != nil {
					panic(failure)
				}
				if s.Must(err); data == nil {
					data = []byte{}
				}
				return convert(data)
			})
		})
	})
}

// bodyText decodes bytes that nothing else refers to, so valid text is not copied.
func (s *Scope) bodyText(data []byte) goja.Value {
	data = charset.RepairUTF8(bytes.TrimPrefix(data, []byte(charset.ByteOrderMark)))
	return s.ToValue(unsafe.String(unsafe.SliceData(data), len(data))) //nolint:gosec // data never changes again
}
