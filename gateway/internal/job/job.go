// Package job runs the scrubs and heals that an operator asks for. They run one
// at a time, and belong to the server rather than to the request that began them.
// In a cluster a job runs on the node that was asked, and every node follows it.
package job

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

// Config is what a Runner works on.
type Config struct {
	Blobs   *blobstore.Store
	Drives  *drive.Set
	Meta    *kvstore.Store
	Cluster *cluster.Node // nil on a single machine
	DataDir string
	Log     *slog.Logger
}

// Runner is safe for concurrent use.
type Runner struct {
	Config
	stopAnswering func()

	starting sync.Mutex // held while one job gives way to the next
	halt     func()     // ends the latest job, and waits for it
	changes  uint64     // the drives' count of changes when it began

	mu     sync.Mutex
	latest adminapi.Job
}

// New returns a Runner, which must be closed before the store is.
func New(config Config) *Runner {
	r := &Runner{Config: config, halt: func() {}}
	r.stopAnswering = r.Cluster.Answer(service, r.answer)
	return r
}

// Latest returns the job that is running or ran last, if there has been one.
func (r *Runner) Latest() (job adminapi.Job, ok bool) {
	if r.Cluster != nil {
		job = r.posted()
	} else {
		job = r.own()
	}
	return job, job.Kind != ""
}

func (r *Runner) own() adminapi.Job {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.latest
}

// Start returns a running job that does all that kind does. A heal includes a
// scrub, so it takes over from one, and from a heal that began with other drives.
func (r *Runner) Start(ctx context.Context, kind string) adminapi.Job {
	if r.Cluster != nil {
		if job, elsewhere := r.handOver(ctx, kind); elsewhere {
			return job
		}
	}
	return r.start(ctx, kind)
}

func (r *Runner) start(ctx context.Context, kind string) adminapi.Job {
	r.starting.Lock()
	defer r.starting.Unlock()
	changes := r.Drives.Changes()
	job := r.own()
	if job.Running && (kind == adminapi.Scrub || job.Kind == adminapi.Heal && changes == r.changes) {
		return job
	}
	r.halt()
	if job.Running && changes != r.changes {
		r.dropMark() // what it has verified were other drives
	}

	from := r.loadMark()
	job = adminapi.Job{Kind: kind, Started: time.Now().UTC(), Running: true, Resumed: from.Segment > 0}
	r.update(func(latest *adminapi.Job) { *latest = job })
	ctx, cancel := context.WithCancel(kvstore.AsOf(context.WithoutCancel(ctx), time.Time{}))
	var running sync.WaitGroup
	running.Go(func() { r.run(ctx, kind, from) })
	r.changes, r.halt = changes, func() {
		cancel()
		running.Wait()
	}
	return job
}

// Close stops any job. No call may be in progress.
func (r *Runner) Close() error {
	r.stopAnswering()
	r.halt()
	return nil
}

func (r *Runner) update(change func(*adminapi.Job)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.latest)
}

func (r *Runner) run(ctx context.Context, kind string, from blobstore.ScrubMark) {
	r.Log.Info(kind + " started")
	report, err := r.Blobs.Scrub(ctx, blobstore.ScrubOptions{
		Heal: kind == adminapi.Heal, From: from, Reached: r.marker(),
		Progress: func(done, total int64) {
			r.update(func(job *adminapi.Job) { job.DoneBytes, job.TotalBytes = done, total })
		},
	})
	switch {
	case err == nil:
		r.dropMark()
		r.Log.Info(kind+" finished", "repaired", report.Repaired, "degraded", report.Degraded, "lost", report.LostCount, "unavailable", report.UnavailableCount)
		result := r.describe(report)
		r.update(func(job *adminapi.Job) { job.Running, job.Result, job.DoneBytes = false, result, job.TotalBytes })
	case ctx.Err() != nil:
		// It still shows as running, so that whoever follows it goes on to its successor.
		r.Log.Info(kind + " stopped")
		return
	default:
		r.Log.Error(kind+" failed", "error", err)
		r.update(func(job *adminapi.Job) { job.Running, job.Error = false, err.Error() })
	}
	if r.Cluster != nil {
		r.postEnd(ctx)
	}
}

func (r *Runner) describe(report blobstore.ScrubReport) *adminapi.JobResult {
	result := &adminapi.JobResult{
		VerifiedBytes: report.Bytes, Repaired: report.Repaired, Degraded: report.Degraded, UnknownFiles: report.Unknown,
		Offline: []string{}, LostCount: report.LostCount, Lost: describeLost(report.Lost),
		UnavailableCount: report.UnavailableCount, Unavailable: describeLost(report.Unavailable),
	}
	for _, d := range r.Drives.Drives() {
		if !d.Online() {
			result.Offline = append(result.Offline, d.String())
		}
	}
	return result
}

func describeLost(all []blobstore.Lost) []adminapi.Lost {
	described := make([]adminapi.Lost, len(all))
	for i, lost := range all {
		described[i] = adminapi.Lost(lost)
	}
	return described
}
