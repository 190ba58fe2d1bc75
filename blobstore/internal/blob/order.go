package blob

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/pause"
	"github.com/ledgestore/ledge/internal/peer"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	orderService = "blobs/order"

	// An order waits this long for a leader, which is several times what it takes to replace one.
	leaderPatience = 30 * time.Second
	leaderPause    = 250 * time.Millisecond
)

var errNoLeader = errors.New("no node is looking after the stored data")

// order is a step of a scrub, which any node may run and only the leader may
// take. Each can be repeated, so a scrub outlives a change of leader. One that
// asks for nothing just learns what holds the leader up.
type order struct {
	Sweep    bool   `json:"sweep,omitempty"`
	Segment  uint64 `json:"segment,omitempty"` // to treat
	Verify   bool   `json:"verify,omitempty"`
	Relocate bool   `json:"relocate,omitempty"`
}

type report struct {
	Outcome Outcome `json:"outcome,omitzero"`
	Rows    int     `json:"rows,omitempty"` // that were read
	Unknown int     `json:"unknown,omitempty"`
	HeldUp  string  `json:"held_up,omitempty"`
	Failure string  `json:"failure,omitempty"` // which no other leader would escape
}

// command has the leader carry out an order.
func (s *Store) command(ctx context.Context, o order) (report, error) {
	var deadline time.Time
	for {
		r, err := s.send(ctx, o)
		switch {
		case r.Failure != "":
			return r, errors.New(r.Failure)
		case err == nil:
			return r, nil
		case deadline.IsZero():
			deadline = time.Now().Add(leaderPatience)
		case time.Now().After(deadline):
			return r, err
		}
		if !pause.For(ctx, leaderPause) {
			return r, ctx.Err()
		}
	}
}

func (s *Store) send(ctx context.Context, o order) (r report, err error) {
	leader := s.team.leader.Load()
	if leader == nil {
		return r, errNoLeader
	}
	message, err := json.Marshal(o)
	if err == nil {
		message, err = s.cluster.Call(ctx, *leader, orderService, message)
	}
	if err != nil {
		return r, fmt.Errorf("%w: %w", errNoLeader, err)
	}
	err = json.Unmarshal(message, &r)
	return r, err
}

// takeOrders serves orders under the leader's lease, until stop has returned.
func (s *Store) takeOrders(term context.Context) (stop func()) {
	return s.cluster.Answer(orderService, func(call context.Context, request []byte) ([]byte, error) {
		var o order
		if err := json.Unmarshal(request, &o); err != nil {
			return nil, err
		}
		ctx, cancel := context.WithCancel(term)
		defer cancel()
		defer context.AfterFunc(call, cancel)()
		r, err := s.obey(ctx, o)
		if err != nil && (ctx.Err() != nil || passing(err)) {
			return nil, err
		}
		if err != nil {
			r.Failure = err.Error()
		}
		return json.Marshal(r)
	})
}

func (s *Store) obey(ctx context.Context, o order) (r report, err error) {
	switch {
	case o.Sweep:
		r.Unknown, err = s.Sweep(ctx)
	case o.Segment != 0:
		r.Outcome, err = s.treat(ctx, o.Segment, treatment{verify: o.Verify, relocate: o.Relocate, pace: countRows(&r.Rows)})
	default:
		if cause := s.HeldUp(ctx); cause != nil {
			r.HeldUp = cause.Error()
		}
	}
	return r, err
}

func countRows(total *int) segment.Pace {
	return func(ctx context.Context, rows int) error {
		*total += rows
		return ctx.Err()
	}
}

// passing reports whether err is of the kind that a failover causes, and ends.
func passing(err error) bool {
	return errors.Is(err, kvstore.ErrUnavailable) || errors.Is(err, kvstore.ErrLeaseLost) || errors.Is(err, kvstore.ErrUnknown) ||
		errors.Is(err, peer.ErrUnreachable) || errors.Is(err, vfs.ErrUnreachable)
}
