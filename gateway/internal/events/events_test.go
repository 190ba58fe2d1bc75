package events

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/blobstore/outbox"
	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/dialer"
	"github.com/ledgestore/ledge/internal/expiry"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/lifecycle"
	"github.com/ledgestore/ledge/internal/notify"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/kvstore"
)

type targets = map[string]notify.Target

func TestEveryChangeIsAnnouncedInOrderAndNothingElse(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	h := r.hook(always(http.StatusNoContent))
	r.route(targets{"all": h.target})
	r.must(r.Blobs.Delete(ctx, r.bucket, "k", nil)) // of nothing
	r.must(r.put("k"))
	if r.Blobs.Delete(ctx, r.bucket, "k", func(*blobstore.Object) error { return pipeline.ErrPrecondition }) == nil {
		t.Fatal("the condition was ignored")
	}
	r.must(r.Blobs.Delete(ctx, r.bucket, "k", nil))
	r.configure(func(c *blobstore.BucketConfig) {
		c.Versioning = blobstore.VersioningEnabled
		c.Lifecycle = &lifecycle.Config{Rules: []lifecycle.Rule{{ID: "old", Days: 1}}}
	})
	r.must(r.Blobs.Delete(ctx, r.bucket, "k", nil))
	r.must(r.put("k"))
	r.store.Advance(72 * time.Hour)
	r.must(expiry.New(r.Blobs, r.Meta, r.Log).Sweep(ctx))
	r.start()
	r.awaitEmpty("all")

	var got []string
	var last string
	for _, d := range h.deliveries() {
		o := d.S3.Object
		got = append(got, fmt.Sprint(d.EventName, " ", o.Size != nil, " ", o.Version != ""))
		if o.Sequencer <= last {
			t.Errorf("the sequencer %s follows %s", o.Sequencer, last)
		}
		last = o.Sequencer
	}
	want := []string{
		"ObjectCreated:Put true false", "ObjectRemoved:Delete false false", "ObjectRemoved:DeleteMarkerCreated false true",
		"ObjectCreated:Put true true", "LifecycleExpiration:DeleteMarkerCreated false true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWebhookIsSignedWithItsRulesSecret(t *testing.T) {
	r := newRig(t)
	h := r.hook(always(http.StatusOK))
	r.route(targets{"a": h.target, "b": h.target})
	r.start()
	r.must(r.put("k"))
	r.awaitEmpty("a")
	r.awaitEmpty("b")
	secret, err := r.Secret(t.Context(), r.queue("a"))
	r.must(err)
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	r.must(err)
	for _, d := range h.deliveries() {
		signed := d.header.Get("Webhook-Id") + "." + d.header.Get("Webhook-Timestamp") + "." + string(d.body)
		valid := d.header.Get("Webhook-Signature") == "v1,"+base64.StdEncoding.EncodeToString(mac(key, []byte(signed)))
		if valid != (d.S3.Rule == "a") {
			t.Errorf("rule %s: valid under the secret of a: %t", d.S3.Rule, valid)
		}
	}
}

func TestNeitherAHungTargetNorARefusedEventHoldsUpOthers(t *testing.T) {
	r := newRig(t)
	hung := r.hook(func(ctx context.Context, _ record) int {
		<-ctx.Done()
		return http.StatusBadGateway
	})
	picky := r.hook(func(_ context.Context, e record) int {
		if e.S3.Object.Key == "bad" {
			return http.StatusTemporaryRedirect
		}
		return http.StatusOK
	})
	r.route(targets{"hung": hung.target, "picky": picky.target})
	r.start()
	for range roundSize {
		r.must(r.put("bad"))
	}
	var writers errgroup.Group
	for i := range 200 {
		writers.Go(func() error { return r.put(fmt.Sprint(i)) })
	}
	r.must(writers.Wait())
	r.await("all but the bad events", func() bool { return r.waiting("picky") == roundSize })
	if got := r.delivered.Load(); got != 200 || r.waiting("hung") != 200+roundSize {
		t.Errorf("%d were delivered, and %d wait for the hung target", got, r.waiting("hung"))
	}
	if f := r.awaitFailure("picky"); !strings.Contains(f.Message, "307") {
		t.Errorf("the failure is %q", f.Message)
	}
}

func TestBacklogFollowsARuleToItsNewTargetUnderTheSameID(t *testing.T) {
	r := newRig(t)
	broken, repaired := r.hook(always(http.StatusInternalServerError)), r.hook(always(http.StatusOK))
	r.route(targets{"hook": broken.target})
	r.start()
	r.must(r.put("k"))
	r.awaitFailure("hook")
	r.route(targets{"hook": repaired.target})
	r.awaitEmpty("hook")
	if first, last := broken.deliveries()[0], repaired.deliveries()[0]; first.header.Get("Webhook-Id") != last.header.Get("Webhook-Id") {
		t.Errorf("the id changed between attempts: %v, then %v", first.header, last.header)
	}
}

func TestEventsOutliveTheirBucketUntilTheTargetKeepsFailing(t *testing.T) {
	r := newRig(t)
	alive, dead := r.hook(always(http.StatusOK)), r.hook(always(http.StatusGone))
	r.route(targets{"alive": alive.target, "dead": dead.target})
	r.must(r.put("k"))
	r.must(r.Blobs.Delete(t.Context(), r.bucket, "k", nil))
	r.must(r.Blobs.DeleteBucket(t.Context(), r.bucket))
	for _, rule := range []string{"alive", "dead"} {
		c := &courier{Service: r.Service, queue: r.queue(rule), futile: orphanRounds - 1}
		due, _, err := c.next(t.Context())
		r.must(err)
		r.must(c.round(t.Context(), due))
		r.must(r.outbox.Retire(t.Context(), c.queue))
	}
	if stats, err := r.Stats(t.Context()); err != nil || stats != (Stats{Delivered: 2, Failed: 1, Discarded: 2}) {
		t.Errorf("got %+v, %v", stats, err)
	}
	r.must(r.Meta.Each(t.Context(), keyspace.Event, func(e kvstore.Entry) error {
		if e.Key != seedKey {
			t.Errorf("%q was left behind", e.Key)
		}
		return nil
	}))
}

func TestFullBacklogRefusesChangesAndLosesNothing(t *testing.T) {
	r := newRig(t)
	r.route(targets{"hook": r.hook(always(http.StatusOK)).target})
	r.must(r.put("first"))
	var txn kvstore.Txn // stands in for all but the last few events
	r.must(r.Meta.Each(t.Context(), keyspace.Event+"n", func(e kvstore.Entry) error {
		txn.Add(e.Key, outbox.MaxBacklog-4)
		return nil
	}))
	r.must(r.Meta.Commit(t.Context(), &txn))
	var writers errgroup.Group
	for i := range 20 {
		writers.Go(func() error { return r.put(fmt.Sprint(i)) })
	}
	if err := writers.Wait(); !errors.Is(err, outbox.ErrFull) || pipeline.Status(err) != http.StatusServiceUnavailable {
		t.Errorf("got %v", err)
	}
	stored, err := r.Blobs.Stored(t.Context(), r.bucket)
	r.must(err)
	purged, err := r.Purge(t.Context(), "photos", r.queue("hook"), "a test")
	if err != nil || stored.Objects != 4 || purged != 4 {
		t.Errorf("%d objects had %d events: %v", stored.Objects, purged, err)
	}
	r.must(r.put("after"))
}

func TestADamagedEventHoldsUpNoOther(t *testing.T) {
	r := newRig(t)
	h := r.hook(always(http.StatusOK))
	r.route(targets{"delivered": h.target, "purged": h.target})
	r.must(r.put("damaged"))
	var txn kvstore.Txn
	r.must(r.Meta.Each(t.Context(), keyspace.Event+"q", func(e kvstore.Entry) error {
		txn.Put(e.Key, []byte{0xff})
		return nil
	}))
	r.must(r.Meta.Commit(t.Context(), &txn))
	r.must(r.put("sound"))
	if purged, err := r.Purge(t.Context(), "photos", r.queue("purged"), "a test"); err != nil || purged != 2 {
		t.Errorf("purged %d, %v", purged, err)
	}
	r.start()
	r.awaitEmpty("delivered")
	if got, f := h.deliveries(), r.awaitFailure("delivered"); len(got) != 1 || got[0].S3.Object.Key != "sound" || !strings.Contains(f.Message, "discarded") {
		t.Errorf("delivered %v, and reported %q", got, f.Message)
	}
}

func TestWebhookObeysTheAddressRules(t *testing.T) {
	r := newRig(t)
	network, config := &fakeNetwork{address: netip.MustParseAddr("10.0.0.1")}, r.Config
	config.Dialer = dialer.New(nil, network, network)
	r.Service = New(config)
	target := notify.ToWebhook("http://hook.test/?token=hush")
	if err := r.Vet(t.Context(), target); !errors.Is(err, notify.ErrInvalid) {
		t.Errorf("got %v", err)
	}
	r.route(targets{"hook": target}) // as if the name had changed its address since
	r.start()
	r.must(r.put("k"))
	if f := r.awaitFailure("hook"); !strings.Contains(f.Message, "--allow-net") || strings.Contains(f.Message, "hush") || network.dials.Load() > 0 {
		t.Errorf("%q, after %d dials", f.Message, network.dials.Load())
	}
}

func TestScriptThatSetsItselfOffComesToAnEnd(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	meter := usage.New(usage.Config{Meta: r.Meta, Blobs: r.Blobs, Namespaces: r.store.KV, Log: r.Log})
	scripts, err := functions.Open(ctx, functions.Config{Meta: r.Meta, Log: r.Log, Objects: pipeline.New(pipeline.Config{Blobs: r.Blobs, Meter: meter})})
	r.must(err)
	t.Cleanup(func() { r.must(errors.Join(scripts.Close(), meter.Close())) })
	path := filepath.Join(t.TempDir(), "echo.js")
	r.must(os.WriteFile(path, []byte(`export default { async fetch(request, env) {
		const { Records } = await request.json();
		if (request.ledge.operation === "Notification") await env.B.put(Records[0].s3.object.key + "x", "");
		return new Response("done");
	} }`), 0o600))
	code, err := functions.Build(path)
	r.must(err)
	_, err = scripts.Deploy(ctx, "echo", code, functions.DeployOptions{Bindings: []functions.Binding{{Name: "B", Kind: functions.R2Binding, Bucket: "photos"}}})
	r.must(err)
	r.Scripts = scripts
	r.route(targets{"echo": notify.ToScript("echo")})
	r.start()
	r.must(r.put("k"))
	f := r.awaitFailure("echo")
	r.awaitEmpty("echo")
	if stored, err := r.Blobs.Stored(ctx, r.bucket); err != nil || stored.Objects != 1+maxDepth || f.Message != errLoop.Error() {
		t.Errorf("%d objects, %q, %v", stored.Objects, f.Message, err)
	}
}

func TestOneUserCannotTakeEveryTurn(t *testing.T) {
	r := newRig(t)
	for range maxUserRounds {
		_, err := r.turns.take(t.Context(), "ana")
		r.must(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := r.turns.take(ctx, "ana"); err == nil {
		t.Error("a user got more than its share")
	}
	_, err := r.turns.take(t.Context(), "ben")
	r.must(err)
}

func TestBackoffDoublesUpToItsBound(t *testing.T) {
	for failures, want := range map[int]time.Duration{0: time.Second, 3: 8 * time.Second, 9: maxBackoff, 1 << 20: maxBackoff} {
		if got := backoff(failures); got > want || got < want*3/4 {
			t.Errorf("after %d failures: %v, want about %v", failures, got, want)
		}
	}
}
