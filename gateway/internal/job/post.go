package job

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	postKey = keyspace.Cluster + "j"
	service = "job" // the request is the kind to start, or empty; the reply is the node's latest job

	callTimeout = 3 * time.Second
)

// post tells a cluster which node has the latest job. That node knows its
// progress and what it found lost; the rest is here, in case the node is gone.
type post struct {
	Node string       `json:"node"`
	Job  adminapi.Job `json:"job"`

	revision kvstore.Revision
}

func (r *Runner) loadPost(ctx context.Context) (p post, err error) {
	entry, err := r.Meta.Get(ctx, postKey)
	if errors.Is(err, kvstore.ErrNotFound) {
		return p, nil
	}
	if p.revision = entry.Revision; err == nil {
		err = json.Unmarshal(entry.Value, &p)
	}
	return p, err
}

// replacePost posts job as this node's, unless old has been replaced.
func (r *Runner) replacePost(ctx context.Context, old post, job adminapi.Job) error {
	if job.Result != nil {
		brief := *job.Result
		brief.Lost, brief.Unavailable, job.Result = []adminapi.Lost{}, []adminapi.Lost{}, &brief
	}
	value, err := json.Marshal(post{Node: r.Cluster.Self().ID, Job: job})
	if err != nil {
		return err
	}
	var txn kvstore.Txn
	txn.Frees() // a full store is still scrubbed
	txn.IfRevision(postKey, old.revision)
	txn.Put(postKey, value)
	return r.Meta.Commit(ctx, &txn)
}

// handOver passes a request on to the node that is running a job. If there is
// none it posts this one, and reports false. So it does if the database cannot
// say: the job itself then meets that fault, and shows it.
func (r *Runner) handOver(ctx context.Context, kind string) (adminapi.Job, bool) {
	for {
		p, err := r.loadPost(ctx)
		if p.Job.Running && p.Node != r.Cluster.Self().ID {
			if job, err := r.call(ctx, p.Node, kind); err == nil {
				return job, true
			}
		}
		if err == nil {
			err = r.replacePost(ctx, p, adminapi.Job{Kind: kind, Started: time.Now().UTC(), Running: true})
		}
		if !errors.Is(err, kvstore.ErrConflict) {
			return adminapi.Job{}, false
		}
	}
}

// postEnd notes how this node's job has ended, unless another has taken over.
func (r *Runner) postEnd(ctx context.Context) {
	p, err := r.loadPost(ctx)
	if err == nil && p.Node == r.Cluster.Self().ID {
		err = r.replacePost(ctx, p, r.own())
	}
	if err != nil && !errors.Is(err, kvstore.ErrConflict) {
		r.Log.Warn("only this node knows how its job ended", "error", err)
	}
}

// posted returns the cluster's latest job, as far as that can be learnt.
func (r *Runner) posted() adminapi.Job {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	p, err := r.loadPost(ctx)
	if own := r.own(); err != nil || p.Node == "" || own.Running {
		return own
	}
	if job, err := r.call(ctx, p.Node, ""); err == nil && job.Kind != "" {
		return job
	}
	if p.Job.Running {
		p.Job.Running, p.Job.Error = false, "node "+p.Node+" was running it, and has stopped or cannot be reached"
	}
	return p.Job
}

func (r *Runner) call(ctx context.Context, node, kind string) (job adminapi.Job, err error) {
	reply, err := r.Cluster.Call(ctx, node, service, []byte(kind))
	if err == nil {
		err = json.Unmarshal(reply, &job)
	}
	return job, err
}

func (r *Runner) answer(ctx context.Context, kind []byte) ([]byte, error) {
	if len(kind) == 0 {
		return json.Marshal(r.own())
	}
	if err := r.Drives.Refresh(); err != nil { // the caller may have replaced a drive
		return nil, err
	}
	return json.Marshal(r.start(ctx, string(kind)))
}
