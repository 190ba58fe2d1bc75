package functions_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/storetest"
	"github.com/ledgestore/ledge/internal/web"
)

func TestMain(m *testing.M) {
	functions.RunnerMain()
	os.Exit(m.Run())
}

// fixture is a real Service on a real store.
type fixture struct {
	testing.TB
	*functions.Service
	stack *storetest.Stack
	log   lockedBuffer
}

func newFixture(t testing.TB) *fixture {
	f := &fixture{TB: t, stack: storetest.New(t)}
	f.open(0)
	t.Cleanup(func() { f.check(f.Close()) })
	return f
}

func (f *fixture) open(maxRunners int) {
	var err error
	log := slog.New(slog.NewTextHandler(&f.log, nil))
	f.Service, err = functions.Open(f.Context(), functions.Config{Meta: f.stack.Meta, Secrets: f.stack.Secrets, Blobs: f.stack.Blobs.Values(), Log: log, MaxRunners: maxRunners})
	f.check(err)
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(got, want any) {
	f.Helper()
	if got != want {
		f.Errorf("got %.300v, want %.300v", got, want)
	}
}

// fails expects err to match target and to mention text.
func (f *fixture) fails(err, target error, text string) {
	f.Helper()
	if !errors.Is(err, target) || !strings.Contains(err.Error(), text) {
		f.Errorf("got error %v, want %q mentioning %q", err, target, text)
	}
}

func (f *fixture) eventually(what string, done func() bool) {
	f.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("%s: never happened; log:\n%s", what, f.log.String())
		}
	}
}

func (f *fixture) logs(text string) {
	f.Helper()
	f.eventually("logging "+text, func() bool { return strings.Contains(f.log.String(), text) })
}

// writeFiles makes a folder of files, given as name and content in turn.
func writeFiles(t testing.TB, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(files[i+1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (f *fixture) deployFile(name, path string, cpuMillis int) error {
	f.Helper()
	code, err := functions.Build(path)
	f.check(err)
	_, err = f.Deploy(f.Context(), name, code, functions.DeployOptions{CPUMillis: cpuMillis})
	return err
}

func (f *fixture) deploy(name, module string, cpuMillis int) error {
	f.Helper()
	return f.deployFile(name, filepath.Join(writeFiles(f.TB, "main.js", module), "main.js"), cpuMillis)
}

// handler wraps the body of a fetch handler in a module.
func handler(body string) string {
	return "export default { async fetch(request, env, ctx) {" + body + "} }"
}

// serve deploys the body of a fetch handler as the script "test".
func (f *fixture) serve(body string) {
	f.Helper()
	f.check(f.deploy("test", handler(body), 0))
}

func get(script, path string) invoke.Call {
	return invoke.Call{Script: script, Request: &web.Request{Method: "GET", Scheme: "http", Host: "example.test:9000", Path: path}}
}

func put(b *body) invoke.Call {
	call := get("test", "/key")
	call.Request.Method, call.Request.Body, call.Request.Length = "PUT", b, b.length
	return call
}

// attached makes call one to a bucket that answers with origin.
func attached(call invoke.Call, origin func(*web.Request) *web.Response) invoke.Call {
	call.Bucket = &invoke.BucketEvent{Bucket: "photos", Key: "key", Operation: "GetObject"}
	call.Origin = func(_ context.Context, r *web.Request) (*web.Response, error) { return origin(r), nil }
	return call
}

func (f *fixture) run(call invoke.Call) (string, error) {
	result, err := f.Run(f.Context(), call)
	if err != nil {
		return "", err
	}
	defer result.Response.Close()
	if result.Response.Body == nil {
		return "", nil
	}
	text, err := io.ReadAll(result.Response.Body)
	return string(text), err
}

func (f *fixture) answers(call invoke.Call, want string) {
	f.Helper()
	if got, err := f.run(call); err != nil || got != want {
		f.Errorf("%s: got %.200q (%v), want %.200q", call.Request.Path, got, err, want)
	}
}

func (f *fixture) refuses(call invoke.Call, reason string) {
	f.Helper()
	_, err := f.run(call)
	f.fails(err, invoke.ErrFailed, reason)
}

// body records what is done to it.
type body struct {
	reader        io.Reader
	length        int64
	reads, closes atomic.Int32
}

func newBody(text string) *body {
	return &body{reader: strings.NewReader(text), length: int64(len(text))}
}

func (b *body) Read(p []byte) (int, error) { b.reads.Add(1); return b.reader.Read(p) }
func (b *body) Close() error               { b.closes.Add(1); return nil }

func (b *body) origin(*web.Request) *web.Response {
	return &web.Response{Status: 200, Header: web.Header{{Name: "etag", Value: `"1"`}}, Body: b, Length: b.length}
}

// describe is an origin that answers with what it was sent.
func describe(r *web.Request) *web.Response {
	text := []byte(r.Method + " " + r.URL())
	if r.Body != nil {
		content, _ := io.ReadAll(r.Body)
		text = append(append(text, ' '), content...)
	}
	return web.NewResponse(200, "text/plain", text)
}

type lockedBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}
