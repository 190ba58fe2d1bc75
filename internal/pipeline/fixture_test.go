package pipeline

import (
	"bytes"
	"context"
	"crypto/md5"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/storetest"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
)

var errBadDigest = errors.New("bad digest")

// script is a fetch handler written in Go.
type script func(r *web.Request, fetch func(*web.Request) *web.Response) *web.Response

// fixture is a pipeline over a real store. Ann owns the bucket "bkt", where
// the key "k" holds the ten digits.
type fixture struct {
	*testing.T
	pipeline *Pipeline
	blobs    *blobstore.Store
	meter    *usage.Meter

	caller  access.Caller
	request web.Request
	script  script
	version string

	mu   sync.Mutex
	seen []invoke.Call
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	stack := storetest.New(t)
	f := &fixture{
		T: t, blobs: stack.Blobs, meter: usage.New(usage.Config{Meta: stack.Meta, Blobs: stack.Blobs}),
		caller: access.Caller{User: "ann"}, request: web.Request{Scheme: "http", Host: "localhost"},
	}
	t.Cleanup(func() { f.meter.Close() })
	f.pipeline = New(Config{Blobs: f.blobs, Scripts: f, Meter: f.meter, SpoolDir: t.TempDir(), Log: slog.New(slog.DiscardHandler)})
	must(f.blobs.CreateBucket(t.Context(), "bkt", "ann"))
	f.seed("k", "0123456789")
	return f
}

// Run treats a nil answer as an exception.
func (f *fixture) Run(ctx context.Context, call invoke.Call) (invoke.Result, error) {
	f.mu.Lock()
	f.seen = append(f.seen, call)
	f.mu.Unlock()
	answer := f.script(call.Request, func(r *web.Request) *web.Response { return must(call.Origin(ctx, r)) })
	if answer == nil {
		return invoke.Result{}, invoke.ErrFailed
	}
	return invoke.Result{Response: answer, Version: f.version}, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) bucket() *blobstore.Bucket { return must(f.blobs.Bucket(f.Context(), "bkt")) }

func (f *fixture) configure(change func(*blobstore.BucketConfig)) {
	must(0, f.blobs.Configure(f.Context(), f.bucket(), func(c *blobstore.BucketConfig) error {
		change(c)
		return nil
	}))
}

func (f *fixture) attach(s script) {
	f.script = s
	f.configure(func(c *blobstore.BucketConfig) { c.Script = &blobstore.Attachment{Name: "test"} })
}

// seed stores an object behind the pipeline's back.
func (f *fixture) seed(key, text string) {
	attributes := blobstore.Attributes{Tags: []blobstore.Tag{{Key: "a b", Value: "c&d"}}}
	must(f.blobs.Put(f.Context(), f.bucket(), key, content(text), blobstore.PutOptions{Attributes: attributes}))
}

// stored reads an object behind the pipeline's back.
func (f *fixture) stored(key string) string {
	reader, err := f.blobs.Open(f.Context(), f.bucket(), key, nil)
	if errors.Is(err, blobstore.ErrNoObject) {
		return "absent"
	}
	defer reader.Close()
	return string(must(io.ReadAll(reader)))
}

func (f *fixture) stat(key string) *blobstore.Object {
	return must(f.blobs.Stat(f.Context(), f.bucket(), key))
}

func (f *fixture) admit(name string, action access.Action, key string) (*Session, error) {
	return f.pipeline.Admit(f.Context(), Call{
		Operation: Operation{Name: name, Action: action, Class: usage.ClassB},
		Caller:    f.caller, Bucket: "bkt", Key: key, Request: &f.request,
	})
}

func (f *fixture) writer(key string) *Session {
	return must(f.admit("PutObject", access.PutObject, key))
}

// reply is a response that has been read. A failure has only its status.
type reply struct {
	web.Response
	text string
}

func replyOf(response *web.Response, err error) reply {
	if err != nil {
		return reply{Response: web.Response{Status: Status(err)}}
	}
	return reply{Response: *response, text: string(must(drain(response)))}
}

func (f *fixture) get(key string, read Read) reply {
	session, err := f.admit("GetObject", access.GetObject, key)
	if err != nil {
		return replyOf(nil, err)
	}
	got := replyOf(session.Get(f.Context(), read))
	session.Settle(got.Status)
	return got
}

func (f *fixture) put(key string, c blobstore.Content, w Write) error {
	_, err := f.writer(key).Put(f.Context(), c, w)
	return err
}

func (f *fixture) list(prefix string) reply {
	session, err := f.admit("ListObjectsV2", access.ListBucket, "")
	if err != nil {
		return replyOf(nil, err)
	}
	return replyOf(session.List(f.Context(), blobstore.ListOptions{Prefix: prefix, Limit: 10}, func(l *blobstore.Listing) (*web.Response, error) {
		var keys []string
		for _, o := range l.Objects {
			keys = append(keys, o.Key)
		}
		return text(http.StatusOK, strings.Join(keys, " ")), nil
	}))
}

// assemble uploads one part, and returns what would complete the upload.
func (f *fixture) assemble(key, text string) *blobstore.Assembly {
	upload := must(f.blobs.CreateUpload(f.Context(), f.bucket(), key, blobstore.UploadOptions{}))
	part := must(f.writer(key).PutPart(f.Context(), upload, 1, content(text)))
	return must(f.blobs.Assemble(f.Context(), f.bucket(), key, upload.ID, []blobstore.PartChoice{{Number: 1, ETag: part.ETag}}))
}

// events returns, and forgets, what the script has seen.
func (f *fixture) events() string {
	var events []string
	for _, call := range f.seen {
		events = append(events, call.Bucket.Operation+" "+call.Request.Method+" "+call.Request.Path)
	}
	f.seen = nil
	slices.Sort(events)
	return strings.Join(events, ", ")
}

func (f *fixture) counts() usage.Counts {
	return must(f.meter.Report(f.Context(), usage.Query{})).Counts
}

func (f *fixture) equal(what string, got, want any) {
	f.Helper()
	if got != want {
		f.Errorf("%s: got %.200v, want %.200v", what, got, want)
	}
}

func (f *fixture) fails(what string, err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Errorf("%s: got error %v, want %v", what, err, want)
	}
}

func content(text string) blobstore.Content { return claiming(text, text) }

// claiming is a body sent with the MD5 of another text.
func claiming(sent, claimed string) blobstore.Content {
	return blobstore.Content{
		Body: strings.NewReader(sent), Size: int64(len(claimed)), Hash: checksum.Plan{Algorithm: checksum.CRC32},
		Verify: func(d checksum.Digests) error {
			if d.MD5 != md5.Sum([]byte(claimed)) {
				return errBadDigest
			}
			return nil
		},
	}
}

func header(pairs ...string) (h web.Header) {
	for pair := range slices.Chunk(pairs, 2) {
		h.Add(pair[0], pair[1])
	}
	return h
}

func text(status int, body string) *web.Response {
	return web.NewResponse(status, "text/plain", []byte(body))
}

func withBody(r *web.Request, path, body string) *web.Request {
	return &web.Request{
		Method: http.MethodPut, Path: path, Header: r.Header,
		Body: web.NewBuffer([]byte(body)), Length: int64(len(body)),
	}
}

func passThrough(r *web.Request, fetch func(*web.Request) *web.Response) *web.Response {
	return fetch(r)
}

// rewriteReads streams each body that is read through change, and keeps its headers.
func rewriteReads(change func([]byte) []byte) script {
	return func(r *web.Request, fetch func(*web.Request) *web.Response) *web.Response {
		answer := fetch(r)
		if r.Method == http.MethodGet {
			answer.Body, answer.Length = web.NewBuffer(change(must(drain(answer)))), web.UnknownLength
		}
		return answer
	}
}

// shoutWrites stores each body in upper case. It asks for exactly the length
// that it was promised, and never for the end.
func shoutWrites(r *web.Request, fetch func(*web.Request) *web.Response) *web.Response {
	if r.Method != http.MethodPut {
		return fetch(r)
	}
	body := make([]byte, r.Length)
	if _, err := io.ReadFull(r.Body, body); err != nil {
		return nil
	}
	return fetch(withBody(r, r.Path, string(bytes.ToUpper(body))+"!"))
}
