package host

import (
	"context"
	"errors"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Database is an object's storage. One goroutine uses it, and stops at an error,
// whose text is shown to the object's visitors.
type Database interface {
	Read(ctx context.Context, run wire.PageRun) (wire.Pages, error)
	Stage(ctx context.Context, pages wire.Pages) error
	Commit(ctx context.Context, commit *wire.Commit) error
}

func (x *Exchange) queuePageCall(f wire.Frame) error {
	if x.resident == nil {
		return violation("request %d has no database", x.id)
	}
	work, err := x.preparePageCall(f)
	if err != nil {
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.visits.resting = false
	x.resident.paging.Add(1)
	select {
	case x.resident.pageCalls <- func() { x.runPageCall(f.ID, work) }:
		return nil
	default:
		if x.ended {
			return nil
		}
		return violation("too many calls on a database")
	}
}

func (x *Exchange) preparePageCall(f wire.Frame) (job, error) {
	db := x.resident.Database
	switch f.Kind {
	case wire.CallReadPages:
		var run wire.PageRun
		if wire.Decode(f.Payload, &run) != nil || run.Count > wire.FramePages {
			return nil, violation("an invalid run of pages")
		}
		return func() (wire.Message, error) {
			pages, err := db.Read(x.ctx, run)
			return &pages, err
		}, nil
	case wire.CallStagePages:
		var pages wire.Pages
		err := wire.Decode(f.Payload, &pages)
		return func() (wire.Message, error) { return nil, db.Stage(x.ctx, pages) }, errors.Join(err, checkPages(pages))
	default:
		var commit wire.Commit
		err := wire.Decode(f.Payload, &commit)
		return func() (wire.Message, error) { return nil, db.Commit(x.ctx, &commit) }, errors.Join(err, checkPages(commit.Pages))
	}
}

func checkPages(pages wire.Pages) error {
	for _, p := range pages {
		if len(p.Data) != wire.PageBytes {
			return violation("page %d has %d bytes", p.Number, len(p.Data))
		}
	}
	return nil
}

// runPageCall ends the object if the call fails: its memory may now be ahead of
// its storage, so nothing more that it says can be let out.
func (x *Exchange) runPageCall(id uint32, work job) {
	result, err := work()
	if err != nil {
		x.abort(err)
	}
	x.resident.paging.Add(-1)
	x.reply(id, func() (wire.Message, error) { return result, err })
}

// servePages drops the calls that are left at the end, for which Abort is the answer.
func (x *Exchange) servePages() {
	defer close(x.resident.settled)
	defer x.resident.Scratch.Close()
	for x.ctx.Err() == nil {
		select {
		case call := <-x.resident.pageCalls:
			if x.ctx.Err() == nil {
				call()
			}
		case <-x.ctx.Done():
		}
	}
}
