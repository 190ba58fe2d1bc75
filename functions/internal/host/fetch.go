package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/ledgestore/ledge/functions/internal/coding"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

var errAborted = errors.New("the fetch was aborted")

// fetches is an exchange's account of its subrequests, under its lock.
type fetches struct {
	// count is shared with the scripts that it reaches by service bindings,
	// since limits of their own would multiply at each level.
	count *atomic.Int32

	stops   map[wire.Ticket]context.CancelCauseFunc
	aborted map[wire.Ticket]bool // before the fetch came: it had to wait its turn
}

type countKey struct{}

// spend counts a subrequest.
func (f *fetches) spend(parent context.Context) error {
	if f.count == nil {
		inherited, _ := parent.Value(countKey{}).(*atomic.Int32)
		f.count, f.stops = cmp.Or(inherited, new(atomic.Int32)), map[wire.Ticket]context.CancelCauseFunc{}
	}
	if f.count.Load() >= limits.Subrequests || f.count.Add(1) > limits.Subrequests {
		return fmt.Errorf("too many subrequests: the limit is %d", limits.Subrequests)
	}
	return nil
}

// begin counts a fetch, and returns the context that its ticket cancels.
func (f *fetches) begin(parent context.Context, ticket wire.Ticket) (context.Context, context.CancelCauseFunc, error) {
	if err := f.spend(parent); err != nil {
		return nil, nil, err
	}
	if f.aborted[ticket] {
		return nil, nil, errAborted
	}
	ctx, stop := context.WithCancelCause(context.WithValue(context.WithoutCancel(parent), countKey{}, f.count))
	f.stops[ticket] = stop
	return ctx, stop, nil
}

func (x *Exchange) prepareAbortFetch(payload []byte) (job, error) {
	var ticket wire.Ticket
	if err := wire.Decode(payload, &ticket); err != nil {
		return nil, err
	}
	switch f := &x.fetches; {
	case f.stops[ticket] != nil:
		f.stops[ticket](errAborted)
	case f.aborted == nil:
		f.aborted = map[wire.Ticket]bool{ticket: true}
	case len(f.aborted) < limits.Subrequests: // any more will be refused anyway
		f.aborted[ticket] = true
	}
	return func() (wire.Message, error) { return nil, nil }, nil
}

func (x *Exchange) prepareFetch(payload []byte) (job, error) {
	var m wire.Subrequest
	if err := wire.Decode(payload, &m); err != nil {
		return nil, err
	}
	if err := m.Check(); err != nil {
		return nil, violation("%v", err)
	}
	d, refusal := x.route(&m)
	if refusal != nil && m.Body.Place != wire.InRunner {
		return nil, refusal // leaving the request's body unspent, for a pass-through
	}
	content, err := x.claim(m.Body)
	if err != nil {
		return nil, err
	}
	if refusal != nil {
		return func() (wire.Message, error) {
			content.close()
			return nil, refusal
		}, nil
	}
	setBody(d.request, content)
	d.upload = &upload{content: content, release: x.borrow(content)}
	return func() (wire.Message, error) {
		response, err := d.run(x.ctx)
		if err != nil {
			if d.direct || content.borrowed {
				x.noteIOError(err) // the store or the client may be to blame
			}
			return nil, fmt.Errorf("fetch %.200q: %w", m.URL, err)
		}
		return x.fetched(&m, response), nil
	}, nil
}

// setBody attaches content, correcting a length copied from another message. A
// fetched body that goes on with its Content-Encoding goes as it came.
func setBody(r *web.Request, content *handle) {
	r.Body, r.Length = content.body, content.length
	if source, length, ok := coding.Original(r.Body, r.Header); ok {
		r.Body, r.Length = source, length
	}
	if declaredLength(r.Header) != r.Length {
		r.Header.Delete("content-length")
	}
}

// fetched describes an answer to the script, and lends it the body.
func (x *Exchange) fetched(asked *wire.Subrequest, r *web.Response) *wire.Response {
	m := &wire.Response{Status: r.Status, StatusText: r.Reason, Header: r.Header}
	if r.Length > 0 || r.Length == 0 && r.Body != nil {
		m.Header = append(slices.Clip(m.Header), web.Field{Name: "content-length", Value: strconv.FormatInt(r.Length, 10)})
	}
	if r.Status == http.StatusSwitchingProtocols {
		m.Header, m.Body = r.Header, x.lend(&handle{body: r.Body})
		return m
	}
	if asked.Method == "HEAD" {
		_ = r.Close() // it was never read
		return m
	}
	if !asked.Raw {
		x.world.Coder().Decode(r)
	}
	if r.Body != nil {
		m.Body = x.lendPerishable(&handle{body: r.Body, length: r.Length})
	}
	return m
}
