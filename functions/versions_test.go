package functions_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// showingEnv is a draft that answers with a label and its env.
func (f *fixture) showingEnv(label string, bindings ...functions.Binding) functions.Draft {
	module := handler(`return new Response("` + label + ` " + Object.entries(env).sort().map(e => e.join("=")))`)
	code, err := functions.Build(filepath.Join(writeFiles(f.TB, "main.js", module), "main.js"))
	f.check(err)
	return functions.Draft{Code: code, Settings: functions.DeployOptions{Bindings: bindings}}
}

func (f *fixture) publish(d functions.Draft) functions.Release {
	f.Helper()
	release, err := f.Publish(f.Context(), "test", d)
	f.check(err)
	return release
}

func (f *fixture) setSecret(name string, value *string) error {
	_, err := f.SetSecrets(f.Context(), "test", map[string]*string{name: value})
	return err
}

func (f *fixture) rollBack() {
	f.Helper()
	previous, err := f.Previous(f.Context(), "test")
	f.check(err)
	_, err = f.Activate(f.Context(), "test", previous.Version, "back")
	f.check(err)
}

// reopenAt gives the fixture a service that goes by *clock, and does chores only when asked.
func (f *fixture) reopenAt(clock *time.Time) {
	f.check(f.Close())
	var err error
	f.Service, err = functions.Open(f.Context(), functions.Config{
		Meta: f.stack.Meta, Blobs: f.stack.Blobs.Values(), Secrets: f.stack.Secrets, Log: slog.New(slog.NewTextHandler(&f.log, nil)),
		Now: func() time.Time { return *clock }, Manual: true,
	})
	f.check(err)
}

func TestVersionsGoLiveOnlyWhenAsked(t *testing.T) {
	f := newFixture(t)
	standby := f.showingEnv("standby")
	standby.Standby = true
	_, err := f.Publish(t.Context(), "test", standby)
	f.fails(err, invoke.ErrNoScript, "test")

	f.publish(f.showingEnv("one"))
	f.publish(f.showingEnv("two"))
	uploaded := f.publish(standby)
	f.answers(get("test", "/"), "two ")
	f.publish(f.showingEnv("four"))
	for _, want := range []string{"two ", "one "} {
		f.rollBack()
		f.answers(get("test", "/"), want)
	}
	_, err = f.Previous(t.Context(), "test")
	f.fails(err, functions.ErrNoVersion, "keeps none")

	_, err = f.Activate(t.Context(), "test", uploaded.Version, "")
	f.check(err)
	f.answers(get("test", "/"), "standby ")
	deployments, err := f.Deployments(t.Context(), "test")
	f.check(err)
	f.equal(fmt.Sprintln(uploaded.Number, len(deployments), deployments[0].Version, deployments[1].Message), fmt.Sprintln(3, 6, uploaded.Version, "back"))
}

func TestSecretsOutliveDeploysAndAreNeverShown(t *testing.T) {
	f := newFixture(t)
	const value = "hunter2-é"
	f.fails(f.setSecret("KEY", new(value)), invoke.ErrNoScript, "test")
	f.publish(f.showingEnv("one", functions.Binding{Name: "VAR", Kind: functions.TextBinding, Text: "v"}))
	f.check(f.setSecret("KEY", new(value)))
	f.answers(get("test", "/"), "one KEY="+value+",VAR=v")
	f.fails(f.setSecret("VAR", new(value)), functions.ErrInvalid, "belongs to a binding")
	f.fails(f.setSecret("VAR", nil), functions.ErrNoSecret, "VAR")
	f.fails(f.setSecret("BIG", new(strings.Repeat(value, 1000))), functions.ErrInvalid, "limit is 5 KiB")

	f.rollBack()
	f.answers(get("test", "/"), "one VAR=v")
	release := f.publish(f.showingEnv("two", functions.Binding{Name: "VAR", Kind: functions.InheritBinding}))
	f.reopenAt(new(time.Now()))
	f.answers(get("test", "/"), "two KEY="+value+",VAR=v")
	_, err := f.Publish(t.Context(), "test", f.showingEnv("three", functions.Binding{Name: "NONE", Kind: functions.InheritBinding}))
	f.fails(err, functions.ErrInvalid, "cannot be inherited")

	script, _ := f.Get(t.Context(), "test")
	scripts, _ := f.List(t.Context())
	versions, _ := f.Versions(t.Context(), "test")
	version, _ := f.Version(t.Context(), "test", release.Version)
	shown, _ := json.Marshal([]any{release, script, scripts, versions, version})
	f.equal(strings.Count(string(shown), `{"name":"KEY","type":"secret_text"}`), 6)
	stored := f.log.String()
	f.check(f.stack.Meta.Each(t.Context(), "", func(e kvstore.Entry) error {
		stored += string(e.Value)
		return nil
	}))
	f.equal(strings.Contains(stored, "hunter2"), false)

	f.check(f.setSecret("KEY", nil))
	f.answers(get("test", "/"), "two VAR=v")
	changed, err := f.ChangedSecrets(t.Context(), "test", release.Version)
	f.equal(fmt.Sprint(changed, err), "[KEY] <nil>")
}

func TestRacingSecretsAndDeploysLoseNothing(t *testing.T) {
	f := newFixture(t)
	f.publish(f.showingEnv("old"))
	next := f.showingEnv("new")
	next.Prepare = sync.OnceValue(func() error { return f.setSecret("A", new("a")) }) // between its start and its commit
	var changes sync.WaitGroup
	for _, name := range []string{"B", "C"} {
		changes.Go(func() { f.equal(f.setSecret(name, new("x")), nil) })
	}
	f.publish(next)
	changes.Wait()
	f.answers(get("test", "/"), "new A=a,B=x,C=x")
}

func TestCronTriggersFireOnce(t *testing.T) {
	f, clock := newFixture(t), time.Date(2026, time.July, 1, 11, 58, 30, 0, time.UTC)
	f.reopenAt(&clock)
	pass := func(minutes int) {
		clock = clock.Add(time.Duration(minutes) * time.Minute)
		f.check(f.Maintain(t.Context()))
	}
	module := `export default { scheduled(c) { console.log("fired", c.cron, new Date(c.scheduledTime).toISOString()) } }`
	f.check(f.deploy("test", module, 0))
	f.fails(f.SetCrons(t.Context(), "test", []string{"daily"}), functions.ErrInvalid, "needs 5")
	f.check(f.SetCrons(t.Context(), "test", []string{"0 12 * * *", "0 12 * * *", "2 12 * * *"}))
	f.check(f.deploy("test", module, 0))
	pass(3)
	f.logs("fired 0 12 * * * 2026-07-01T12:00:00.000Z")

	clock = clock.Add(-3 * time.Minute)
	f.reopenAt(&clock)
	pass(4)
	f.logs("fired 2 12 * * * 2026-07-01T12:02:00.000Z")
	f.check(f.SetCrons(t.Context(), "test", nil))
	pass(24 * 60)
	f.equal(strings.Count(f.log.String(), "fired"), 2)
}

func TestAssetsGoWithTheirVersion(t *testing.T) {
	f, clock := newFixture(t), time.Now()
	f.reopenAt(&clock)
	with := func(d functions.Draft, text string) functions.Draft {
		hash := fmt.Sprintf("%032x", text)
		upload, err := f.BeginAssets(t.Context(), "test", functions.AssetManifest{"/a.html": {Hash: hash, Size: int64(len(text))}})
		f.check(err)
		f.check(f.PutAsset(t.Context(), "test", upload.ID, hash, "text/html", strings.NewReader(text)))
		d.Assets = &functions.DraftAssets{Upload: upload.ID}
		return d
	}
	_, err := f.Publish(t.Context(), "test", functions.Draft{})
	f.fails(err, functions.ErrInvalid, "neither code nor assets")
	f.publish(with(functions.Draft{}, "one"))
	f.refuses(attached(get("test", "/a"), describe), "only static assets")
	f.publish(with(f.showingEnv("code"), "two"))
	f.check(f.setSecret("KEY", new("k")))
	f.answers(get("test", "/a"), "two")
	f.answers(get("test", "/b"), "code KEY=k")
	f.answers(attached(get("test", "/a"), describe), "code KEY=k")

	clock = clock.Add(2 * functions.AssetUploadLifetime)
	f.check(f.Maintain(t.Context()))
	f.rollBack()
	f.rollBack()
	f.answers(get("test", "/a"), "one")

	f.check(f.Delete(t.Context(), "test"))
	f.check(f.Maintain(t.Context()))
	for _, prefix := range []string{keyspace.Asset, keyspace.Blob} {
		f.check(f.stack.Meta.Each(t.Context(), prefix, func(e kvstore.Entry) error { return fmt.Errorf("%q was left behind", e.Key) }))
	}
}
