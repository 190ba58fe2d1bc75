package wire

import (
	"encoding/binary"
	"errors"
	"unsafe"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/internal/web"
)

// ErrMalformed means that the other end broke the protocol.
var ErrMalformed = errors.New("malformed frame")

// Decode fills m from payload. Strings and bytes in m point into payload, which
// must not change afterwards.
func Decode(payload []byte, m Message) error {
	c := codec{buf: payload, decoding: true}
	m.fields(&c)
	if c.broken || len(c.buf) > 0 {
		return ErrMalformed
	}
	return nil
}

// codec appends fields to buf, or consumes them from it.
type codec struct {
	buf      []byte
	decoding bool
	broken   bool
}

func (c *codec) fail() { c.buf, c.broken = nil, true }

func number[T ~int | ~int64 | ~uint8 | ~uint32 | ~uint64](c *codec, v *T) {
	if !c.decoding {
		c.buf = binary.AppendVarint(c.buf, int64(*v))
		return
	}
	value, n := binary.Varint(c.buf)
	if n <= 0 || int64(T(value)) != value {
		c.fail()
		return
	}
	*v, c.buf = T(value), c.buf[n:]
}

// optional codes whether *v is present, allocating it when decoding.
func optional[T any](c *codec, v **T) bool {
	present := *v != nil
	c.bool(&present)
	if present && c.decoding {
		*v = new(T)
	}
	return present
}

func (c *codec) bool(v *bool) {
	var n uint8
	if *v {
		n = 1
	}
	if number(c, &n); c.decoding {
		*v = n != 0
	}
}

// count codes the number of items that follow, each of at least one byte.
func (c *codec) count(n int) int {
	if number(c, &n); c.decoding && (c.broken || n < 0 || n > len(c.buf)) {
		c.fail()
		return 0
	}
	return n
}

func (c *codec) bytes(v *[]byte) {
	if n := c.count(len(*v)); c.decoding {
		*v, c.buf = c.buf[:n:n], c.buf[n:]
	} else {
		c.buf = append(c.buf, *v...)
	}
}

func (c *codec) string(v *string) {
	if n := c.count(len(*v)); c.decoding {
		*v, c.buf = unsafe.String(unsafe.SliceData(c.buf), n), c.buf[n:] //nolint:gosec // see Decode
	} else {
		c.buf = append(c.buf, *v...)
	}
}

// strings is for lists that only the server sends, since it does not bound them.
func (c *codec) strings(list *[]string) {
	if n := c.count(len(*list)); c.decoding && n > 0 {
		*list = make([]string, n)
	}
	for i := range *list {
		c.string(&(*list)[i])
	}
}

func (c *codec) header(h *web.Header) {
	if n := c.count(len(*h)); c.decoding {
		if n > limits.HeaderBytes {
			c.fail()
			return
		}
		*h = make(web.Header, n)
	}
	for i := range *h {
		c.string(&(*h)[i].Name)
		c.string(&(*h)[i].Value)
	}
}
