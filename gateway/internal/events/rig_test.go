package events

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/blobstore/outbox"
	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/dialer"
	"github.com/ledgestore/ledge/internal/notify"
	"github.com/ledgestore/ledge/internal/storetest"
)

func TestMain(m *testing.M) {
	functions.RunnerMain()
	os.Exit(m.Run())
}

// rig is a store with a bucket, and a Service that has not been started.
type rig struct {
	*Service
	t      *testing.T
	store  *storetest.Stack
	bucket *blobstore.Bucket
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, store: storetest.New(t)}
	r.Service = New(Config{
		Blobs: r.store.Blobs, Meta: r.store.Meta, Secrets: r.store.Secrets, Log: slog.New(slog.DiscardHandler),
		Dialer: dialer.New([]netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}, new(fakeNetwork), new(net.Dialer)),
	})
	var err error
	r.bucket, err = r.Blobs.CreateBucket(t.Context(), "photos", "ana")
	r.must(err)
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) start() {
	var running sync.WaitGroup
	running.Go(func() { r.Run(r.t.Context()) })
	r.t.Cleanup(running.Wait)
}

func (r *rig) configure(edit func(*blobstore.BucketConfig)) {
	r.must(r.Blobs.Configure(r.t.Context(), r.bucket, func(c *blobstore.BucketConfig) error {
		edit(c)
		return nil
	}))
}

// route replaces the bucket's rules by one for each id, which announces everything.
func (r *rig) route(targets map[string]notify.Target) {
	r.configure(func(c *blobstore.BucketConfig) {
		c.Notify = nil
		for id, target := range targets {
			c.Notify = append(c.Notify, notify.Rule{ID: id, Target: target, Events: []string{"s3:ObjectCreated:*", "s3:ObjectRemoved:*", "s3:LifecycleExpiration:*"}})
		}
	})
}

func (r *rig) put(key string) error {
	_, err := r.Blobs.Put(r.t.Context(), r.bucket, key, blobstore.Content{Body: strings.NewReader("hello"), Size: 5}, blobstore.PutOptions{})
	return err
}

func (r *rig) queue(rule string) outbox.Queue { return outbox.Queue{Bucket: r.bucket.ID, Rule: rule} }

func (r *rig) waiting(rule string) int64 {
	n, err := r.outbox.Count(r.t.Context(), r.queue(rule))
	r.must(err)
	return n
}

func (r *rig) awaitEmpty(rule string) {
	r.t.Helper()
	r.await("the backlog of "+rule+" to empty", func() bool { return r.waiting(rule) == 0 })
}

func (r *rig) awaitFailure(rule string) (f *outbox.Failure) {
	r.t.Helper()
	r.await("a failure of "+rule, func() bool {
		var err error
		f, err = r.outbox.LastFailure(r.t.Context(), r.queue(rule))
		r.must(err)
		return f != nil
	})
	return f
}

func (r *rig) await(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// delivery is a request that a hook got.
type delivery struct {
	record
	header http.Header
	body   []byte
}

// hook is a webhook that keeps what it is sent.
type hook struct {
	target notify.Target
	mu     sync.Mutex
	got    []delivery
}

func (r *rig) hook(answer func(context.Context, record) int) *hook {
	h := new(hook)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var m struct{ Records []record }
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return
		}
		if err := json.Unmarshal(body, &m); err != nil || len(m.Records) != 1 {
			r.t.Errorf("got %s: %v", body, err)
			return
		}
		h.mu.Lock()
		h.got = append(h.got, delivery{m.Records[0], request.Header, body})
		h.mu.Unlock()
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(answer(request.Context(), m.Records[0]))
	}))
	r.t.Cleanup(server.Close)
	h.target = notify.ToWebhook(server.URL)
	return h
}

func (h *hook) deliveries() []delivery {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.got
}

func always(status int) func(context.Context, record) int {
	return func(context.Context, record) int { return status }
}

// fakeNetwork resolves every name to one address, if it has any, and connects to nothing.
type fakeNetwork struct {
	address netip.Addr
	dials   atomic.Int32
}

func (n *fakeNetwork) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	if !n.address.IsValid() {
		return nil, nil
	}
	return []netip.Addr{n.address}, nil
}

func (n *fakeNetwork) DialContext(context.Context, string, string) (net.Conn, error) {
	n.dials.Add(1)
	return nil, errors.New("there is no network")
}
