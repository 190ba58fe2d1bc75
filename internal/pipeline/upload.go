package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"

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

// Assemble checks a choice of parts, which may be the retry of a completion. As
// on AWS, a customer's key may be left out unless checksums are involved. They
// tell of the bytes, and so does whether the caller has guessed one right.
func (s *Session) Assemble(ctx context.Context, uploadID string, choices []blobstore.PartChoice, customerKey []byte) (*blobstore.Assembly, error) {
	if slices.ContainsFunc(choices, func(c blobstore.PartChoice) bool { return c.Checksum.Algorithm != checksum.None }) {
		upload, err := s.Store().Upload(ctx, s.Bucket, s.call.Key, uploadID)
		if err == nil {
			_, err = s.Unlock(upload, customerKey)
		}
		if err != nil && !errors.Is(err, blobstore.ErrNoUpload) { // a retry compares no checksum
			return nil, err
		}
	}
	assembly, err := s.Store().Assemble(ctx, s.Bucket, s.call.Key, uploadID, choices)
	switch {
	case err != nil:
	case customerKey == nil && assembly.Object.Checksum.Algorithm == checksum.None:
	case assembly.Done:
		err = cmp.Or(s.checkChannel(customerKey), s.Store().CheckKey(assembly.Object, customerKey))
	default:
		assembly.Upload, err = s.Unlock(assembly.Upload, customerKey)
	}
	return assembly, err
}

// PutPart stores one part of an upload.
func (s *Session) PutPart(ctx context.Context, upload *blobstore.Upload, number int, content blobstore.Content) (blobstore.Part, error) {
	part, err := s.Store().PutPart(ctx, s.Bucket, upload, number, content)
	if err == nil {
		s.count(usage.Counts{IngressBytes: part.Size})
	}
	return part, err
}

// Complete turns an assembly from Assemble into the object. It accepts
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
