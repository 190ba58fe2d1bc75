package pipeline

import (
	"cmp"
	"context"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/usage"
)

// CreateUpload begins a multipart upload. A script sees the upload only when it
// is completed.
func (s *Session) CreateUpload(ctx context.Context, w Write, algorithm checksum.Algorithm, fullObject bool) (*blobstore.Upload, error) {
	o, err := s.putOptions(w)
	if err != nil {
		return nil, err
	}
	return s.Store().CreateUpload(ctx, s.Bucket, s.call.Key, blobstore.UploadOptions{
		Attributes: o.Attributes, Owner: o.Owner, Encryption: o.Encryption, Algorithm: algorithm, FullObject: fullObject,
	})
}

// Unlock returns the upload ready to take parts, if customerKey is the one that
// it was created with, which may be nil.
func (s *Session) Unlock(upload *blobstore.Upload, customerKey []byte) (*blobstore.Upload, error) {
	if err := s.checkChannel(customerKey); err != nil {
		return nil, err
	}
	return s.Store().Unlock(upload, customerKey)
}

// UnlockAssembly is Unlock for a completion, which may be the retry of one that is done.
func (s *Session) UnlockAssembly(assembly *blobstore.Assembly, customerKey []byte) (err error) {
	if assembly.Done {
		return cmp.Or(s.checkChannel(customerKey), s.Store().CheckKey(assembly.Object, customerKey))
	}
	assembly.Upload, err = s.Unlock(assembly.Upload, customerKey)
	return err
}

// PutPart stores one part of an upload.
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
	u := assembly.Upload
	options := blobstore.PutOptions{Attributes: u.Attributes, Owner: u.Owner, Encryption: u.Encryption, If: conditions.onPut()}
	if s.scripted() {
		return s.completeThroughScript(ctx, assembly, options)
	}
	return s.Store().Complete(ctx, s.Bucket, s.call.Key, assembly, options)
}
