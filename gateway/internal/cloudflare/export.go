package cloudflare

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/ledgestore/ledge/internal/kvgate"
	"github.com/ledgestore/ledge/internal/kvjson"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// export is ledge's own: a namespace as the array that a bulk write takes.
func export(ctx context.Context, c call, s *kvgate.Session) (any, error) {
	e := &exporter{ctx: ctx, session: s, prefix: c.query.Get("prefix")}
	if err := e.nextPage(); err != nil {
		return nil, err
	}
	return &web.Response{
		Status: http.StatusOK, Header: web.Header{{Name: "content-type", Value: "application/json"}},
		Body: io.NopCloser(e), Length: web.UnknownLength,
	}, nil
}

// exporter reads each value only when the client is ready for it.
type exporter struct {
	ctx     context.Context //nolint:containedctx // The body outlives the handler.
	session *kvgate.Session
	prefix  string
	page    namespace.Page // what is left of it
	array   kvjson.Array
	ended   bool
}

func (e *exporter) Read(p []byte) (_ int, err error) {
	for e.array.Len() < len(p) && !e.ended && err == nil {
		switch {
		case len(e.page.Keys) > 0:
			err = e.add(e.page.Keys[0].Key)
			e.page.Keys = e.page.Keys[1:]
		case e.page.Cursor != "":
			err = e.nextPage()
		default:
			e.array.End()
			e.ended = true
		}
	}
	if err != nil {
		return 0, err
	}
	return e.array.Read(p)
}

func (e *exporter) nextPage() (err error) {
	e.page, err = e.session.List(e.ctx, namespace.ListOptions{Prefix: e.prefix, Cursor: e.page.Cursor})
	return err
}

func (e *exporter) add(key string) error {
	value, err := e.session.Get(e.ctx, key)
	if errors.Is(err, namespace.ErrNoKey) {
		return nil // it has gone since it was listed
	}
	if err != nil {
		return err
	}
	defer value.Close()
	whole, err := value.Bytes()
	if err != nil {
		return err
	}
	return e.array.Add(namespace.Pair{
		Key: key, Value: whole, Attributes: namespace.Attributes{Metadata: value.Metadata, Expiration: value.Expiration},
	})
}
