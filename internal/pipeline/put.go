package pipeline

import (
	"context"
	"net/http"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
)

// Write is what accompanies an object's bytes.
type Write struct {
	blobstore.Attributes
	Encryption blobstore.Encryption
	If         Conditions // on the object being replaced
}

// WriteOf returns the write that a request's headers ask for.
func WriteOf(h web.Header) (w Write, err error) {
	if w.Attributes, err = attributesOf(h); err != nil {
		return w, err
	}
	w.If = ConditionsOf(h)
	w.Encryption, err = encryptionOf(h)
	return w, err
}

// Put stores an object, and returns a finished response with its ETag and
// checksum. Errors of content.Body and content.Verify come back wrapped, and a
// false condition is ErrPrecondition or blobstore.ErrNoObject.
func (s *Session) Put(ctx context.Context, content blobstore.Content, w Write) (*web.Response, error) {
	options, err := s.putOptions(w)
	if err != nil {
		return nil, err
	}
	if s.scripted() {
		return s.putThroughScript(ctx, content, options)
	}
	object, err := s.Store().Put(ctx, s.Bucket, s.call.Key, content, options)
	if err != nil {
		return nil, err
	}
	s.count(usage.Counts{IngressBytes: object.Size})
	return s.written(object, w.Encryption.Key), nil
}

// putOptions checks what a write asks for beyond the right to put.
func (s *Session) putOptions(w Write) (blobstore.PutOptions, error) {
	o := blobstore.PutOptions{Attributes: w.Attributes, Encryption: w.Encryption, If: w.If.onPut()}
	if err := s.checkChannel(w.Encryption.Key); err != nil {
		return o, err
	}
	if len(w.Tags) > 0 {
		if q := s.question(access.PutObjectTagging, s.call.Key); q.Forbidden() {
			return o, access.ErrDenied
		}
	}
	o.Owner, o.ACL = s.ownership()
	return o, s.checkLock(w.Attributes)
}

func (s *Session) written(o *blobstore.Object, customerKey []byte) *web.Response {
	header := append(make(web.Header, 0, 4), web.Field{Name: "etag", Value: quote(o.ETag)})
	addChecksum(&header, o.Checksum)
	s.AddWritten(&header, o, customerKey)
	return &web.Response{Status: http.StatusOK, Header: header}
}

// AddWritten tells the writer of o its version, its encryption and when it expires.
func (s *Session) AddWritten(h *web.Header, o *blobstore.Object, customerKey []byte) {
	if o.Version != blobstore.NullVersion {
		s.AddVersion(h, o)
	}
	AddEncryption(h, o.Cipher, customerKey)
	if !h.Has("x-amz-expiration") {
		s.addExpiration(h, o)
	}
}
