package pipeline

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
)

// Read says how much of an object is wanted. The zero Read wants all of it.
type Read struct {
	Head           bool
	Range, IfRange string // as in the headers
	If             Conditions
	Checksum       bool // add the stored checksum, if the whole object or one part is sent
	Part           int  // from 1, in place of Range
	CustomerKey    []byte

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
	if err := s.checkChannel(read.CustomerKey); err != nil {
		return nil, nil, err
	}
	if s.scripted() {
		return s.getThroughScript(ctx, read)
	}
	return s.getStored(ctx, read)
}

func (s *Session) getStored(ctx context.Context, read Read) (*web.Response, *blobstore.Object, error) {
	if err := s.demand(ctx); err != nil {
		return nil, nil, err
	}
	var found struct {
		object *blobstore.Object
		part   selection
	}
	choose := func(o *blobstore.Object) (_ blobstore.Range, err error) {
		if err = s.confirm(o); err == nil {
			err = s.Store().CheckKey(o, read.CustomerKey)
		}
		if err == nil {
			found.object = o
			found.part, err = s.selectFrom(ctx, o, versionOf(o), read)
		}
		return found.part.Range, err
	}
	var body io.ReadCloser
	var err error
	if !read.Head || read.Part > 0 { // opening starts again if the parts vanish under it
		options := blobstore.ReadOptions{Version: s.call.Version, CustomerKey: read.CustomerKey, Choose: choose}
		body, err = s.Store().OpenVersion(ctx, s.Bucket, s.call.Key, options)
	} else if found.object, err = s.Store().StatVersion(ctx, s.Bucket, s.call.Key, s.call.Version); err == nil {
		_, err = choose(found.object)
	}
	o := found.object
	if errors.Is(err, errNotModified) {
		return notModified(s.objectHeader(o, read.CustomerKey)), o, nil
	}
	if err != nil {
		return nil, nil, err
	}
	header := s.objectHeader(o, read.CustomerKey)
	found.part.describe(&header, o, read)
	return trimForHead(found.part.response(header, o.Size, body), read), o, nil
}

// choose applies the read's conditions and range to a body of a known size.
func (r Read) choose(v version, size int64) (selection, error) {
	if err := r.If.check(v); err != nil {
		return selection{}, err
	}
	if r.Part > 0 {
		return selectPart([]blobstore.ObjectPart{{Range: blobstore.Range{Length: size}}}, r.Part)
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
