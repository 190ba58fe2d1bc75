package d1

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// pollWait is how long Await waits, which is well within any client's patience.
const pollWait = 20 * time.Second

// Progress is how an import or an export stands.
type Progress struct {
	Done     bool
	Imported json.RawMessage // what an import did: num_queries and meta
	File     string          // what an export wrote, for Download
}

// transfer is an import or an export. It outlives the request that began it.
type transfer struct {
	id, file  string
	namespace uint64
	done      chan struct{} // the rest is set before it is closed

	ended    time.Time // guarded by transfers.mu
	progress Progress
	err      error
}

// transfers are those of this process, oldest first.
type transfers struct {
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	now     func() time.Time
	node    string // ends each id, in a cluster

	mu  sync.Mutex
	all []*transfer
}

func newTransfers(node string, now func() time.Time) *transfers {
	t := &transfers{now: now, node: node}
	t.ctx, t.stop = context.WithCancel(context.Background())
	return t
}

func (t *transfers) close() {
	t.mu.Lock()
	t.stop()
	t.mu.Unlock()
	t.running.Wait()
}

// start runs work, unless it has begun for this file already: a client may repeat a request.
func (t *transfers) start(namespace uint64, file string, work func(ctx context.Context, id string) (Progress, error)) (id string, _ error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.all = slices.DeleteFunc(t.all, func(x *transfer) bool { return !x.ended.IsZero() && t.now().Sub(x.ended) > limits.DumpLifetime })
	for _, x := range t.all {
		if x.file == file {
			return x.id, nil
		}
		if x.namespace == namespace && x.ended.IsZero() {
			return "", fmt.Errorf("%w with another import or export", ErrBusy)
		}
	}
	if len(t.all) >= limits.Transfers {
		oldest := slices.IndexFunc(t.all, func(x *transfer) bool { return !x.ended.IsZero() })
		if oldest < 0 {
			return "", fmt.Errorf("%w: the server has %d imports and exports under way", ErrBusy, limits.Transfers)
		}
		t.all = slices.Delete(t.all, oldest, oldest+1)
	}
	if t.ctx.Err() != nil {
		return "", fmt.Errorf("%w: the server is stopping", ErrInterrupted)
	}
	x := &transfer{id: strings.TrimSuffix(rand.Text()+"."+t.node, "."), file: file, namespace: namespace, done: make(chan struct{})}
	t.all = append(t.all, x)
	t.running.Go(func() {
		x.progress, x.err = work(t.ctx, x.id)
		t.mu.Lock()
		defer t.mu.Unlock()
		x.progress.Done, x.ended = true, t.now()
		close(x.done)
	})
	return x.id, nil
}

func (t *transfers) find(namespace uint64, id string) *transfer {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.IndexFunc(t.all, func(x *transfer) bool { return x.id == id && x.namespace == namespace }); i >= 0 {
		return t.all[i]
	}
	return nil
}

// Await waits a while for an import or an export to end, and returns its error if it failed.
func (s *Session) Await(ctx context.Context, id string) (Progress, error) {
	if _, node, _ := strings.Cut(id, "."); node != s.store.transfers.node && s.store.cfg.Cluster != nil {
		return s.store.inquire(ctx, node, inquiry{s.Namespace, id})
	}
	return s.store.transfers.await(ctx, s.Namespace, id)
}

func (t *transfers) await(ctx context.Context, namespace uint64, id string) (Progress, error) {
	x := t.find(namespace, id)
	if x == nil {
		return Progress{}, fmt.Errorf("%w: if the server has restarted, an import took effect whole or not at all", ErrNoTransfer)
	}
	select {
	case <-x.done:
		return x.progress, x.err
	case <-time.After(pollWait):
		return Progress{}, nil
	case <-ctx.Done():
		return Progress{}, ctx.Err()
	}
}
