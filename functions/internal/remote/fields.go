package remote

import (
	"errors"

	script "github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/internal/wire"
)

func writeTexts(w *wire.Writer, texts ...string) {
	for _, text := range texts {
		w.Text(text)
	}
}

// readBytes gives nil for none.
func readBytes(f *frame) []byte {
	if data := f.Bytes(); len(data) > 0 {
		return data
	}
	return nil
}

func writeHeader(w *wire.Writer, h web.Header) {
	w.Int(int64(len(h)))
	for _, field := range h {
		writeTexts(w, field.Name, field.Value)
	}
}

func readHeader(f *frame) web.Header {
	h := make(web.Header, f.Count())
	for i := range h {
		h[i] = web.Field{Name: f.Text(), Value: f.Text()}
	}
	return h
}

func writeCall(w *wire.Writer, c *Call) {
	w.Uint(c.Namespace)
	w.Bytes(c.ID[:])
	w.Int(int64(c.Depth))
	w.Text(c.From)
	if w.Bool(c.Name != nil); c.Name != nil {
		w.Text(*c.Name)
	}
}

func readCall(f *frame) (c Call) {
	c.Namespace = f.Uint()
	copy(c.ID[:], f.Bytes())
	c.Depth, c.From = int(f.Int()), f.Text()
	if f.Bool() {
		c.Name = new(f.Text())
	}
	return c
}

// writeError keeps all that a script can see of an error.
func writeError(w *wire.Writer, err error) {
	fault, ok := errors.AsType[*script.Fault](err)
	if w.Bool(ok); !ok {
		w.Text(err.Error())
		return
	}
	writeTexts(w, fault.Name, fault.Message, fault.Clone)
	for _, flag := range [...]bool{fault.Remote, fault.Retryable, fault.Overloaded, fault.Reset} {
		w.Bool(flag)
	}
}

func readError(f *frame) error {
	if !f.Bool() {
		return errors.New(f.Text())
	}
	return &script.Fault{Name: f.Text(), Message: f.Text(), Clone: f.Text(), Remote: f.Bool(), Retryable: f.Bool(), Overloaded: f.Bool(), Reset: f.Bool()}
}
