package cloudflare

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/gateway/internal/tail"
	"github.com/ledgestore/ledge/internal/adminapi"
)

const (
	tailSocketPath = "/tails"

	tailLifetime    = 6 * time.Hour
	maxTailSessions = 1000
	maxFilterBytes  = 16 << 10
)

// tailSession is the right to tail a script. Its socket comes without a key, so
// its id is the secret.
type tailSession struct {
	script  string
	filters tail.Filters
	ctx     context.Context // ends when it is deleted, or expires
	end     context.CancelFunc
}

type tailSessions struct {
	mu   sync.Mutex
	byID map[string]tailSession
}

func (t *tailSessions) add(script string, filters tail.Filters, expires time.Time) (id string, _ error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	live := map[string]tailSession{}
	for id, s := range t.byID {
		if s.ctx.Err() == nil {
			live[id] = s
		}
	}
	if t.byID = live; len(live) >= maxTailSessions {
		return "", refuse(http.StatusTooManyRequests, codeParameter, "a server has at most %d tails: delete some", maxTailSessions)
	}
	id, s := strings.ToLower(rand.Text()), tailSession{script: script, filters: filters}
	s.ctx, s.end = context.WithDeadline(context.Background(), expires)
	live[id] = s
	return id, nil
}

func (t *tailSessions) get(id string) (tailSession, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s, ok := t.byID[id]
	if !ok || s.ctx.Err() != nil {
		return s, refuse(http.StatusNotFound, codeParameter, "there is no such tail, or it has expired")
	}
	return s, nil
}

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
	expires := time.Now().Add(tailLifetime).UTC()
	id, err := a.tails.add(s.Name, filters, expires)

	// The id goes in the query, which is never logged.
	url := strings.Replace(c.Scheme, "http", "ws", 1) + "://" + c.Host + adminapi.CloudflarePrefix + tailSocketPath + "?id=" + id
	return fields{"id": id, "url": url, "expires_at": expires}, err
}

func (a *API) connectTail(_ context.Context, c call) (any, error) {
	s, err := a.tails.get(c.query.Get("id"))
	if err != nil {
		return nil, err
	}
	return tail.Open(s.ctx, c.Request, a.Scripts, s.script, s.filters)
}

// deleteTail succeeds for one that is gone, as all are after a restart.
func (a *API) deleteTail(_ context.Context, c call) (any, error) {
	if s, err := a.tails.get(c.names[1]); err == nil {
		s.end()
	}
	return nil, nil
}
