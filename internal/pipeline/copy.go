package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	Version     string // "" for the current one
	CustomerKey []byte
	If          Conditions // any that is false is ErrPrecondition
}

// CopyOptions says how a copy differs from its source.
type CopyOptions struct {
	Write
	ReplaceHeader bool               // take Write's headers and metadata, not the source's
	ReplaceTags   bool               // take Write's tags, not the source's
	Algorithm     checksum.Algorithm // None keeps the source's
}

// Copied is the object that a copy made.
type Copied struct {
	*blobstore.Object
	SourceVersion string // "" unless the source's bucket has versions
}

// CopiedPart is the part that a copy made.
type CopiedPart struct {
	blobstore.Part
	SourceVersion string
}

// Copy stores the source's content under the call's key. The source's ACL, lock,
// encryption and website redirect are never inherited.
func (s *Session) Copy(ctx context.Context, source Source, o CopyOptions) (Copied, error) {
	options, err := s.putOptions(o.Write)
	if err != nil {
		return Copied{}, err
	}
	from, err := s.openSource(ctx, source, "")
	if err != nil {
		return Copied{}, err
	}
	defer from.Close()
	if !o.ReplaceHeader {
		from.Header.Set(redirectHeader, o.Header.Get(redirectHeader))
		if options.Header, err = StoredHeader(from.Header); err != nil {
			return Copied{}, err
		}
	}
	if !o.ReplaceTags {
		if options.Tags, err = s.inheritTags(from); err != nil {
			return Copied{}, err
		}
	}
	copied, algorithm := Copied{SourceVersion: from.version}, o.Algorithm
	if from.object != nil {
		algorithm = cmp.Or(algorithm, from.object.CopyAlgorithm(o.Encryption))
	}
	if s.scripted() {
		copied.Object, err = s.copyThroughScript(ctx, from.Response, options, algorithm)
	} else {
		copied.Object, err = s.storeBody(ctx, s.call.Key, contentOf(from.Body, from.Length, algorithm), options)
	}
	return copied, err
}

// inheritTags refuses a copy that could not keep its source's tags, since a
// policy or a lifecycle rule may depend on them.
func (s *Session) inheritTags(from openedSource) ([]blobstore.Tag, error) {
	if from.object == nil || len(from.object.Tags) == 0 {
		return nil, nil
	}
	if !from.reader.mayReadTags(from.object) || !s.allowed(access.PutObjectTagging, s.call.Key) {
		return nil, fmt.Errorf("%w: copying tags needs the rights %s on the source and %s on the copy; x-amz-tagging-directive: REPLACE leaves them out",
			access.ErrDenied, from.reader.versioned(access.GetObjectTagging), access.PutObjectTagging)
	}
	return from.object.Tags, nil
}

// CopyPart stores the source as one part of an upload. byteRange is "" or
// "bytes=FIRST-LAST", and must lie inside the source or it is a *RangeError.
func (s *Session) CopyPart(ctx context.Context, upload *blobstore.Upload, number int, source Source, byteRange string) (CopiedPart, error) {
	var length int64
	if byteRange != "" {
		var err error
		if length, err = copyRangeLength(byteRange); err != nil {
			return CopiedPart{}, err
		}
	}
	from, err := s.openSource(ctx, source, byteRange)
	if err != nil {
		return CopiedPart{}, err
	}
	defer from.Close()
	if byteRange != "" && from.Length != length {
		first, _, _ := parseRange(byteRange)
		return CopiedPart{}, &RangeError{Size: first + from.Length}
	}
	part, err := s.Store().PutPart(ctx, s.Bucket, upload, number, contentOf(from.Body, from.Length, upload.Algorithm))
	return CopiedPart{Part: part, SourceVersion: from.version}, err
}

// openedSource is a source's GET, with what a copy inherits beside the headers.
type openedSource struct {
	*web.Response
	reader  *Session
	object  *blobstore.Object // nil if a script made the body from none
	version string
}

func (s *Session) openSource(ctx context.Context, source Source, byteRange string) (openedSource, error) {
	reader, err := s.pipeline.Admit(ctx, Call{
		Operation: Operation{Name: "GetObject", Action: access.GetObject},
		Caller:    s.call.Caller, Bucket: source.Bucket, Key: source.Key, Version: source.Version, Request: s.call.Request,
	})
	if err != nil {
		return openedSource{}, err
	}
	response, object, err := reader.get(ctx, Read{Range: byteRange, If: source.If, CustomerKey: source.CustomerKey, needsLength: true})
	if marker, ok := errors.AsType[*blobstore.MarkerError](err); ok && marker.Named {
		return openedSource{}, fmt.Errorf("%w: the source of a copy cannot be a delete marker", ErrInvalidRequest)
	}
	switch {
	case err != nil:
		return openedSource{}, err
	case response.Status == http.StatusNotModified:
		return openedSource{}, ErrPrecondition
	case response.Status != http.StatusOK && (response.Status != http.StatusPartialContent || byteRange == ""):
		return openedSource{}, notAnObject(response)
	}
	from := openedSource{Response: response, reader: reader, object: object}
	if object != nil {
		from.version = reader.versionID(object)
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
