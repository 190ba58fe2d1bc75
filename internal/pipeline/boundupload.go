package pipeline

import (
	"context"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/usage"
)

// CreateUpload begins a multipart upload.
func (b Bound) CreateUpload(ctx context.Context, key string, w Write) (upload *blobstore.Upload, err error) {
	err = b.serve(ctx, Operation{"CreateMultipartUpload", access.PutObject, usage.ClassA}, key, func(s *Session) error {
		upload, err = s.CreateUpload(ctx, w, checksum.None, false)
		return err
	})
	return upload, err
}

// PutPart stores one part of the upload with an id.
func (b Bound) PutPart(ctx context.Context, key, id string, number int, content blobstore.Content, customerKey []byte) (part blobstore.Part, err error) {
	err = b.serve(ctx, Operation{"UploadPart", access.PutObject, usage.ClassA}, key, func(s *Session) error {
		upload, err := s.Store().Upload(ctx, s.Bucket, key, id)
		if err != nil {
			return err
		}
		if upload, err = s.Unlock(upload, customerKey); err != nil {
			return err
		}
		content.Hash.Algorithm = upload.Algorithm // an S3 client may have begun it
		if part, err = s.Store().PutPart(ctx, s.Bucket, upload, number, content); err == nil {
			b.received(s, part.Size)
		}
		return err
	})
	return part, err
}

// Complete makes the object of an upload's parts.
func (b Bound) Complete(ctx context.Context, key, id string, parts []blobstore.PartChoice) (o *blobstore.Object, err error) {
	err = b.serve(ctx, Operation{"CompleteMultipartUpload", access.PutObject, usage.ClassA}, key, func(s *Session) error {
		assembly, err := s.Store().Assemble(ctx, s.Bucket, key, id, parts)
		if err != nil {
			return err
		}
		if assembly.Done {
			return blobstore.ErrNoUpload
		}
		u := assembly.Upload
		o, err = s.Store().Complete(ctx, s.Bucket, key, assembly, blobstore.PutOptions{Attributes: u.Attributes, Owner: u.Owner})
		return err
	})
	return o, err
}

// Abort ends an upload and frees its parts.
func (b Bound) Abort(ctx context.Context, key, id string) error {
	return b.serve(ctx, Operation{"AbortMultipartUpload", access.AbortMultipartUpload, usage.Free}, key, func(s *Session) error {
		upload, err := s.Store().Upload(ctx, s.Bucket, key, id)
		if err != nil {
			return err
		}
		return s.Store().AbortUpload(ctx, s.Bucket, upload)
	})
}
