package pipeline

import (
	"context"
	"net/http"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
)

// Write is what accompanies an object's bytes.
type Write struct {
	blobstore.Attributes
	If Conditions // on the object being replaced
}

// WriteOf returns the write that a request's headers ask for.
func WriteOf(h web.Header) (Write, error) {
	attributes, err := AttributesOf(h)
	return Write{Attributes: attributes, If: ConditionsOf(h)}, err
}

// Put stores an object, and returns a finished response with its ETag and
// checksum. Errors of content.Body and content.Verify come back wrapped, and a
// false condition is ErrPrecondition or blobstore.ErrNoObject.
func (s *Session) Put(ctx context.Context, content blobstore.Content, w Write) (*web.Response, error) {
	if s.scripted() {
		return s.putThroughScript(ctx, content, w)
	}
	object, err := s.Store().Put(ctx, s.Bucket, s.call.Key, content, s.putOptions(w))
	if err != nil {
		return nil, err
	}
	s.count(usage.Counts{IngressBytes: object.Size})
	return written(object), nil
}

// PutPart stores one part of an upload. A script sees the upload only when it
// is completed.
func (s *Session) PutPart(ctx context.Context, upload *blobstore.Upload, number int, content blobstore.Content) (blobstore.Part, error) {
	part, err := s.Store().PutPart(ctx, s.Bucket, upload, number, content)
	if err == nil {
		s.count(usage.Counts{IngressBytes: part.Size})
	}
	return part, err
}

// Complete turns an assembly from Store().Assemble into the object. It accepts
// one that is already Done. After a failure the upload is still open.
func (s *Session) Complete(ctx context.Context, assembly *blobstore.Assembly, conditions Conditions) (*blobstore.Object, error) {
	if assembly.Done {
		return assembly.Object, nil
	}
	w := Write{Attributes: assembly.Upload.Attributes, If: conditions}
	if s.scripted() {
		return s.completeThroughScript(ctx, assembly, w)
	}
	return s.Store().Complete(ctx, s.Bucket, s.call.Key, assembly, s.putOptions(w))
}

func (s *Session) putOptions(w Write) blobstore.PutOptions {
	return blobstore.PutOptions{Attributes: w.Attributes, Owner: s.call.Caller.User, If: w.If.onPut()}
}

func written(o *blobstore.Object) *web.Response {
	header := append(make(web.Header, 0, 4), web.Field{Name: "etag", Value: quote(o.ETag)})
	addChecksum(&header, o.Checksum)
	return &web.Response{Status: http.StatusOK, Header: header}
}
