package pipeline

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
)

// Read says how much of an object is wanted. The zero Read wants all of it.
type Read struct {
	Head           bool
	Range, IfRange string // as in the headers
	If             Conditions
	Checksum       bool // add the stored checksum, if the whole object is sent

	needsLength bool // a script's output must be measured, even if it is wanted whole
}

// ReadOf returns the read that a GET or HEAD request asks for.
func ReadOf(r *web.Request) Read {
	return Read{
		Head:     r.Method == http.MethodHead,
		Range:    r.Header.Get("range"),
		IfRange:  r.Header.Get("if-range"),
		If:       ConditionsOf(r.Header),
		Checksum: strings.EqualFold(r.Header.Get("x-amz-checksum-mode"), "ENABLED"),
	}
}

// Get returns the object as a finished response, whose headers are the
// caller's to change: 200, 206 or 304, or what else below 400 a script chose.
// It fails with blobstore.ErrNoObject, ErrPrecondition, *RangeError or *Refusal.
func (s *Session) Get(ctx context.Context, read Read) (*web.Response, error) {
	response, _, err := s.get(ctx, read)
	if err != nil {
		return nil, err
	}
	if stored, ok := response.Body.(*blobstore.Reader); ok {
		// Damage is found now, while it can still be reported by a status.
		if err := stored.Prime(); err != nil {
			return nil, errors.Join(err, stored.Close())
		}
	}
	if response.Body != nil {
		response.Body = &egress{body: response.Body, session: s}
	}
	return response, nil
}

// get also returns the stored object that the response was made from, if any.
func (s *Session) get(ctx context.Context, read Read) (*web.Response, *blobstore.Object, error) {
	if s.scripted() {
		return s.getThroughScript(ctx, read)
	}
	return s.getStored(ctx, s.call.Key, read)
}

func (s *Session) getStored(ctx context.Context, key string, read Read) (*web.Response, *blobstore.Object, error) {
	var found struct {
		object *blobstore.Object
		part   selection
	}
	choose := func(o *blobstore.Object) (_ blobstore.Range, err error) {
		found.object = o
		found.part, err = read.choose(versionOf(o), o.Size)
		return found.part.Range, err
	}
	var body io.ReadCloser
	var err error
	if !read.Head {
		body, err = s.Store().Open(ctx, s.Bucket, key, choose)
	} else if found.object, err = s.Store().Stat(ctx, s.Bucket, key); err == nil {
		_, err = choose(found.object)
	}
	o := found.object
	if errors.Is(err, errNotModified) {
		return notModified(objectHeader(o)), o, nil
	}
	if err != nil {
		return nil, nil, err
	}
	header := objectHeader(o)
	describeWhole(&header, o, read.Checksum && !found.part.partial, s.Allowed(access.GetObjectTagging, key))
	return found.part.response(header, o.Size, body), o, nil
}

// choose applies the read's conditions and range to a body of a known size.
func (r Read) choose(v version, size int64) (selection, error) {
	if err := r.If.check(v); err != nil {
		return selection{}, err
	}
	if r.Range == "" || r.IfRange != "" && !v.is(r.IfRange) {
		return selection{Range: blobstore.Range{Length: size}}, nil
	}
	return selectRange(r.Range, size)
}

// response wraps a body that yields just the selection, out of size bytes.
func (s selection) response(header web.Header, size int64, body io.ReadCloser) *web.Response {
	response := &web.Response{Status: http.StatusOK, Header: header, Body: body, Length: s.Length}
	if s.partial {
		response.Status = http.StatusPartialContent
		response.Header.Add("content-range", s.contentRange(size))
	}
	return response
}

// notModified keeps the headers that a cache should refresh its copy with.
func notModified(header web.Header) *web.Response {
	describesBody := func(f web.Field) bool {
		return f.Name == "content-type" || f.Name == "content-encoding" || f.Name == "content-language"
	}
	return &web.Response{Status: http.StatusNotModified, Header: slices.DeleteFunc(header, describesBody)}
}

// egress counts the bytes that really leave, so an abandoned download is
// recorded at what it took.
type egress struct {
	body    io.ReadCloser
	session *Session
	sent    int64
}

func (e *egress) Read(p []byte) (int, error) {
	n, err := e.body.Read(p)
	e.sent += int64(n)
	return n, err
}

// WriteTo keeps the body's own fast path, if it has one.
func (e *egress) WriteTo(w io.Writer) (int64, error) {
	n, err := io.Copy(w, e.body)
	e.sent += n
	return n, err
}

func (e *egress) Close() error {
	if e.sent > 0 {
		e.session.count(usage.Counts{EgressBytes: e.sent})
		e.sent = 0
	}
	return e.body.Close()
}
