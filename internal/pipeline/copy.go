package pipeline

import (
	"cmp"
	"context"
	"net/http"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/web"
)

// Source is the object that a copy reads. The caller is authorized for it, and
// its bucket's script sees a GET.
type Source struct {
	Bucket, Key string
	If          Conditions // any that is false is ErrPrecondition
}

// CopyOptions says how a copy differs from its source.
type CopyOptions struct {
	Write
	ReplaceHeader bool               // take Write's headers and metadata, not the source's
	ReplaceTags   bool               // take Write's tags, not the source's
	Algorithm     checksum.Algorithm // None keeps the source's
}

// Copy stores the source's content under the call's key.
func (s *Session) Copy(ctx context.Context, source Source, o CopyOptions) (*blobstore.Object, error) {
	from, err := s.openSource(ctx, source, "")
	if err != nil {
		return nil, err
	}
	defer from.Close()
	if !o.ReplaceHeader {
		if o.Header, err = storedHeader(from.Header); err != nil {
			return nil, err
		}
	}
	if !o.ReplaceTags {
		o.Tags = from.tags
	}
	algorithm := cmp.Or(o.Algorithm, from.algorithm)
	if s.scripted() {
		return s.copyThroughScript(ctx, from.Response, o.Write, algorithm)
	}
	return s.storeBody(ctx, s.call.Key, contentOf(from.Body, from.Length, algorithm), s.putOptions(o.Write))
}

// CopyPart stores the source as one part of an upload. byteRange is "" or
// "bytes=FIRST-LAST", and must lie inside the source or it is a *RangeError.
func (s *Session) CopyPart(ctx context.Context, upload *blobstore.Upload, number int, source Source, byteRange string) (blobstore.Part, error) {
	var length int64
	if byteRange != "" {
		var err error
		if length, err = copyRangeLength(byteRange); err != nil {
			return blobstore.Part{}, err
		}
	}
	from, err := s.openSource(ctx, source, byteRange)
	if err != nil {
		return blobstore.Part{}, err
	}
	defer from.Close()
	if byteRange != "" && from.Length != length {
		first, _, _ := parseRange(byteRange)
		return blobstore.Part{}, &RangeError{Size: first + from.Length}
	}
	return s.Store().PutPart(ctx, s.Bucket, upload, number, contentOf(from.Body, from.Length, upload.Algorithm))
}

// openedSource is a source's GET, with what a copy inherits beside the headers.
type openedSource struct {
	*web.Response
	tags      []blobstore.Tag
	algorithm checksum.Algorithm
}

func (s *Session) openSource(ctx context.Context, source Source, byteRange string) (openedSource, error) {
	reader, err := s.pipeline.Admit(ctx, Call{
		Operation: Operation{Name: "GetObject", Action: access.GetObject},
		Caller:    s.call.Caller, Bucket: source.Bucket, Key: source.Key, Request: s.call.Request,
	})
	if err != nil {
		return openedSource{}, err
	}
	response, object, err := reader.get(ctx, Read{Range: byteRange, If: source.If, needsLength: true})
	switch {
	case err != nil:
		return openedSource{}, err
	case response.Status == http.StatusNotModified:
		return openedSource{}, ErrPrecondition
	case response.Status != http.StatusOK && (response.Status != http.StatusPartialContent || byteRange == ""):
		return openedSource{}, notAnObject(response)
	}
	from := openedSource{Response: response}
	if object != nil {
		from.algorithm = object.Checksum.Algorithm
		if reader.Allowed(access.GetObjectTagging, source.Key) {
			from.tags = object.Tags
		}
	}
	return from, nil
}

// storeBody writes content, without moving its bytes if they are a whole stored object's.
func (s *Session) storeBody(ctx context.Context, key string, c blobstore.Content, o blobstore.PutOptions) (*blobstore.Object, error) {
	if stored, ok := wholeObject(c.Body); ok {
		return s.Store().Copy(ctx, stored, s.Bucket, key, o, c.Hash.Algorithm)
	}
	return s.Store().Put(ctx, s.Bucket, key, c, o)
}
