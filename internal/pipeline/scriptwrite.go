package pipeline

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
)

// newPut prepares the one PUT that a script sees for any kind of write.
func (s *Session) newPut(body io.ReadCloser, length int64, o blobstore.PutOptions, algorithm checksum.Algorithm) *exchange {
	x := s.newExchange(http.MethodPut)
	x.request.Body, x.request.Length = body, length
	describeBody(x.request, o.Attributes)
	x.put, x.algorithm = o, algorithm
	return x
}

func (s *Session) putThroughScript(ctx context.Context, content blobstore.Content, o blobstore.PutOptions) (*web.Response, error) {
	body := &inbound{content: content, spool: s.pipeline.spool}
	x := s.newPut(body, content.Size, o, content.Hash.Algorithm)
	x.inbound = body
	answer, err := x.runToEnd(ctx)
	received, fault := body.finish()
	if fault != nil {
		return nil, fault // whatever the script made of it
	}
	if err != nil {
		return nil, err
	}
	s.count(usage.Counts{IngressBytes: received})
	if stored := x.fetched().stored; stored != nil {
		setDefault(&answer.Header, "etag", quote(stored.ETag))
		s.AddWritten(&answer.Header, stored, o.Encryption.Key)
	}
	return answer, nil
}

func (s *Session) copyThroughScript(ctx context.Context, source *web.Response, o blobstore.PutOptions, algorithm checksum.Algorithm) (*blobstore.Object, error) {
	return s.newPut(source.Body, source.Length, o, algorithm).runForObject(ctx)
}

func (s *Session) completeThroughScript(ctx context.Context, assembly *blobstore.Assembly, o blobstore.PutOptions) (*blobstore.Object, error) {
	body, err := s.Store().OpenAssembly(ctx, assembly)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	x := s.newPut(body, assembly.Object.Size, o, assembly.Upload.Algorithm)
	x.assembly = assembly
	object, err := x.runForObject(ctx)
	if err != nil || x.fetched().completed {
		return object, err
	}
	// The script accepted the upload and stored something else in its place.
	err = s.Store().AbortUpload(ctx, s.Bucket, assembly.Upload)
	if err != nil && !errors.Is(err, blobstore.ErrNoUpload) {
		s.pipeline.log.Warn("an upload that a script replaced is still open",
			"bucket", s.Bucket.Name, "key", x.key, "upload", assembly.Upload.ID, "error", err)
	}
	return object, nil
}

// runForObject returns what the script stored. If it accepted the PUT without a
// fetch, the object is as its answer describes it.
func (x *exchange) runForObject(ctx context.Context) (*blobstore.Object, error) {
	answer, err := x.runToEnd(ctx)
	if err != nil {
		return nil, err
	}
	if err := requireSuccess(answer); err != nil {
		return nil, err
	}
	if stored := x.fetched().stored; stored != nil {
		return stored, nil
	}
	etag, _ := web.ParseETag(answer.Header.Get("etag"))
	return &blobstore.Object{Key: x.key, Size: x.request.Length, ETag: etag, Modified: time.Now()}, nil
}

func (s *Session) deleteThroughScript(ctx context.Context, conditions Conditions) (*web.Response, error) {
	x := s.newExchange(http.MethodDelete)
	x.deleteIf = s.deleteCondition(conditions)
	answer, err := x.runToEnd(ctx)
	if err == nil {
		describeDeleted(&answer.Header, x.fetched().deleted)
	}
	return answer, err
}
