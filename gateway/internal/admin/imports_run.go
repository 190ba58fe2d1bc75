package admin

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/importer"
)

// importReportEvery is also how soon a run finds that its client has left.
const importReportEvery = 250 * time.Millisecond

// runImport answers with a line of progress now and then. The run ends with its
// answer, so nothing goes on paying for egress that nobody is watching.
func (a *API) runImport(ctx context.Context, c call) (any, error) {
	plan, err := a.planImport(ctx, c)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	run, err := a.Importer.Start(ctx, plan.bucket, plan.from, plan.parallel)
	if err != nil {
		stop()
		return nil, err
	}
	return replyLines(stop, func(out io.Writer) error { return reportImport(json.NewEncoder(out), run) }), nil
}

func reportImport(out *json.Encoder, run *importer.Run) error {
	ticks := time.NewTicker(importReportEvery)
	defer ticks.Stop()
	for {
		if err := out.Encode(describeProgress(run.Progress())); err != nil {
			return err
		}
		select {
		case <-ticks.C:
		case <-run.Done():
			return out.Encode(describeEnd(run))
		}
	}
}

func describeProgress(p importer.Progress) adminapi.ImportProgress {
	return adminapi.ImportProgress{
		TotalBytes: p.TotalBytes, DoneBytes: p.DoneBytes, CopiedBytes: p.CopiedBytes, TagsRefused: p.TagsRefused,
		Copied: p.Copied, SizeOnly: p.SizeOnly, Present: p.Present, Kept: p.Kept, Deleted: p.Deleted, Vanished: p.Vanished, Failed: p.Failed,
	}
}

func describeEnd(run *importer.Run) adminapi.ImportProgress {
	p := run.Progress()
	d := describeProgress(p)
	d.Done = true
	for _, failure := range p.Failures {
		d.Failures = append(d.Failures, adminapi.ImportFailure(failure))
	}
	if err := run.Err(); err != nil {
		d.Error = err.Error()
	}
	return d
}
