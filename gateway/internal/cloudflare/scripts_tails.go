package cloudflare

import (
	"context"
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/gateway/internal/tail"
	"github.com/ledgestore/ledge/internal/adminapi"
)

const (
	tailSocketPath = "/tails"
	maxFilterBytes = 16 << 10
)

func (a *API) tailRoutes() []route {
	return []route{
		{http.MethodPost, scriptPath + "/tails", a.ofScript(a.createTail)},
		{http.MethodDelete, scriptPath + "/tails/*", a.deleteTail},
	}
}

func (a *API) createTail(_ context.Context, c call, s functions.Script) (any, error) {
	var body struct{ Filters []adminapi.TailFilter }
	if c.Length != 0 {
		if err := c.decodeUpTo(maxFilterBytes, &body); err != nil {
			return nil, err
		}
	}
	filters, err := tail.NewFilters(body.Filters, c.Client)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, codeParameter, "%v", err)
	}
	session := tail.Session{Script: s.Name, Filters: filters}
	id, err := a.Tails.Add(&session)

	// The id goes in the query, which is never logged.
	url := strings.Replace(c.Scheme, "http", "ws", 1) + "://" + c.Host + adminapi.CloudflarePrefix + tailSocketPath + "?id=" + id
	return fields{"id": id, "url": url, "expires_at": session.Expires}, err
}

func (a *API) connectTail(ctx context.Context, c call) (any, error) {
	session, life, err := a.Tails.Find(ctx, c.query.Get("id"))
	if err != nil {
		return nil, err
	}
	return tail.Open(life, c.Request, a.Scripts, session.Script, session.Filters)
}

func (a *API) deleteTail(ctx context.Context, c call) (any, error) {
	return nil, a.Tails.End(ctx, c.names[1])
}
