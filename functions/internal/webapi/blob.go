package webapi

import (
	"bytes"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/loop"
)

// blob is a Blob or a File. Its bytes never change, so slices and bodies share them.
type blob struct {
	data      []byte
	mediaType string

	isFile       bool
	name         string
	lastModified int64 // in Unix milliseconds
}

func (s *Scope) blobClass(name string) *js.Class[blob] {
	c := js.NewClass(s.Realm, name, func(call js.Call) *blob { return s.newBlob(call.Argument(0), call.Argument(1)) })
	c.Getter("size", func(b *blob) any { return len(b.data) })
	c.Getter("type", func(b *blob) any { return b.mediaType })
	c.Method("stream", func(b *blob, _ js.Call) goja.Value { return s.NewStream(loop.Bytes(b.data)) })
	c.Method("slice", func(b *blob, call js.Call) goja.Value {
		size := int64(len(b.data))
		start, end := js.Index(call.Argument(0), 0, size), js.Index(call.Argument(1), size, size)
		part := &blob{data: b.data[start:max(start, end)]}
		if value := call.Argument(2); !goja.IsUndefined(value) {
			part.mediaType = normalType(value.String())
		}
		return c.Wrap(part)
	})
	defineReaders(s, c, func(b *blob) *Body { return newBody(loop.Bytes(b.data)) })
	return c
}

func (s *Scope) fileClass(name string) *js.Class[blob] {
	c := js.NewClass(s.Realm, name, func(call js.Call) *blob {
		b := s.newBlob(call.Argument(0), call.Argument(2))
		file := s.newFile(b.data, b.mediaType, s.Text(call, 1))
		if value := s.Option(call.Argument(2), "lastModified"); value != nil {
			file.lastModified = value.ToInteger()
		}
		return file
	})
	c.Getter("name", func(b *blob) any { return b.name })
	c.Getter("lastModified", func(b *blob) any { return b.lastModified })
	return c.Extend(s.blobs())
}

func (s *Scope) newFile(data []byte, mediaType, name string) *blob {
	return &blob{data: data, mediaType: mediaType, isFile: true, name: name, lastModified: s.Now().UnixMilli()}
}

func (s *Scope) newBlob(parts, options goja.Value) *blob {
	var pieces [][]byte
	size := 0
	if _, ok := parts.(*goja.Object); ok {
		s.ForOf(parts, func(part goja.Value) bool {
			piece := s.blobPart(part)
			if pieces, size = append(pieces, piece), size+len(piece); size > limits.MemoryBytes {
				panic(s.NewError("RangeError", "the Blob is larger than the memory limit of %d MB", limits.MemoryBytes>>20))
			}
			return true
		})
	} else if !goja.IsUndefined(parts) {
		panic(s.NewTypeError("the parts of a Blob must be given as a list"))
	}
	b := &blob{data: bytes.Join(pieces, nil)}
	if value := s.Option(options, "type"); value != nil {
		b.mediaType = normalType(value.String())
	}
	return b
}

func (s *Scope) blobPart(part goja.Value) []byte {
	if b := js.As[blob](s.Realm, part); b != nil {
		return b.data
	}
	if data, ok := s.Bytes(part); ok {
		return data
	}
	return []byte(part.String())
}

// normalType drops a type that is not printable ASCII, so it is safe in a header.
func normalType(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return ""
	}
	return strings.ToLower(text)
}

func (s *Scope) blobOf(data []byte) goja.Value { return s.blobs().Wrap(&blob{data: data}) }

func (s *Scope) blobBytes(value goja.Value) (data []byte, ok bool) {
	if b := js.As[blob](s.Realm, value); b != nil {
		return b.data, true
	}
	return nil, false
}
