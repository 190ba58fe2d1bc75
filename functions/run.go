package functions

import (
	"context"
	"errors"
	"time"

	"github.com/ledgestore/ledge/functions/internal/catalog"
	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/nearcache"
	"github.com/ledgestore/ledge/internal/web"
)

// Run sends a request to the live version of a script.
func (s *Service) Run(ctx context.Context, call invoke.Call) (invoke.Result, error) {
	var result invoke.Result
	err := s.withLive(ctx, call.Script, func(w world) (err error) {
		result.Version = w.script.Version
		if !call.Loopback && (call.Entrypoint == "" || call.Entrypoint == "default") {
			if result.Response, err = s.serveStatic(ctx, w.script, call); result.Response != nil || err != nil {
				return err
			}
		}
		result.Response, err = s.pool.Run(s.strict(ctx), w.version(), call, w, w.load)
		return err
	})
	return result, err
}

// admit places a call on a runner of its script's live version, and leaves it to be begun.
func (s *Service) admit(ctx context.Context, call invoke.Call) (x *host.Exchange, err error) {
	err = s.withLive(ctx, call.Script, func(w world) (err error) {
		x, err = s.pool.Admit(s.strict(ctx), w.version(), call, w, w.load)
		return err
	})
	return x, err
}

// withLive calls use with the live version of a script, and again with its
// successor if a deploy frees its code just then.
func (s *Service) withLive(ctx context.Context, script string, use func(world) error) error {
	var replaced string
	ctx = s.near.Allow(ctx, nearcache.MaxAge)
	for {
		live, err := s.catalog.Live(ctx, script)
		if err != nil {
			return err
		}
		w, err := s.worldOf(ctx, live)
		if err == nil {
			err = use(w)
		}
		if !errors.Is(err, catalog.ErrNoCode) || live.Version == replaced {
			return err
		}
		replaced, ctx = live.Version, s.strict(ctx)
	}
}

// runScheduled calls the scheduled handler of a script, for a cron trigger that
// was due at a time. It returns once the handler's work is over, waitUntil included.
func (s *Service) runScheduled(ctx context.Context, script, cron string, due time.Time) error {
	_, err := s.Run(ctx, invoke.Call{Script: script, Request: &web.Request{}, Schedule: &invoke.Schedule{Cron: cron, Time: due}})
	return err
}
