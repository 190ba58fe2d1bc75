package durable

import (
	"context"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/pages"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Compilation fails unless the wire and the store agree.
const (
	_ = uint(wire.PageBytes-pages.PageBytes) + uint(pages.PageBytes-wire.PageBytes)
	_ = uint(pages.MaxReadPages - wire.FramePages)
)

// database answers an instance's calls from its claim.
type database struct {
	claim *pages.Database
	alarm int64 // as the instance last knew it, so that only a change resets the count of retries
	fault func(error) error
}

func (db *database) Read(ctx context.Context, run wire.PageRun) (wire.Pages, error) {
	found, err := readPages(ctx, db.claim, run)
	return found, db.explain(ctx, err)
}

func readPages(ctx context.Context, claim *pages.Database, run wire.PageRun) (wire.Pages, error) {
	data, err := claim.Read(ctx, run.First, int(run.Count))
	found := make(wire.Pages, 0, len(data)/wire.PageBytes)
	for page := range slices.Chunk(data, wire.PageBytes) {
		found = append(found, wire.Page{Number: run.First + uint32(len(found)), Data: page})
	}
	return found, err
}

func (db *database) Stage(ctx context.Context, staged wire.Pages) error {
	return db.explain(ctx, db.claim.Stage(ctx, stored(staged)))
}

func (db *database) Commit(ctx context.Context, commit *wire.Commit) error {
	change := pages.Change{Pages: stored(commit.Pages), Size: commit.Size}
	if commit.Alarm != db.alarm {
		db.alarm, change.Alarm = commit.Alarm, &pages.Alarm{Time: commit.Alarm}
	}
	return db.explain(ctx, db.claim.Commit(ctx, change))
}

// explain leaves alone an error that only follows from the instance's end.
func (db *database) explain(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return db.fault(err)
}

func stored(sent wire.Pages) []pages.Page {
	all := make([]pages.Page, len(sent))
	for i, p := range sent {
		all[i] = pages.Page(p)
	}
	return all
}
