package importer

import (
	"context"
	"crypto/md5"
	"encoding/hex"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/s3client"
)

const (
	parallelParts = 4 // of one object

	// uploadMark is a header that no client can store. It tells an import's
	// uploads from others, and says what each is a copy of.
	uploadMark = "x-ledge-import"
)

// copyParts copies o through a multipart upload. One that is interrupted stays,
// so that the next attempt fetches only the parts that it lacks.
func (c copier) copyParts(ctx context.Context, o *s3client.Object, want proof, options blobstore.PutOptions) (outcome, error) {
	layout, err := c.sourceLayout(ctx, o)
	if err != nil {
		return 0, err
	}
	if layout == nil {
		layout, want = ownLayout(o.Size), want.withoutLayout()
	}
	mark := fmt.Sprintf("%s %d %d %s", o.ETag, o.Size, len(layout), want.algorithm)
	upload, err := c.resume(ctx, o.Key, mark)
	if upload == nil && err == nil {
		begin := blobstore.UploadOptions{Owner: options.Owner, Algorithm: want.algorithm, FullObject: !want.composite, Encryption: options.Encryption}
		begin.Header.Add(uploadMark, mark)
		upload, err = c.blobs.CreateUpload(ctx, c.bucket, o.Key, begin)
	}
	if err != nil {
		return 0, err
	}
	choices, err := c.fill(ctx, o, upload, layout)
	if err == nil {
		err = c.complete(ctx, upload, choices, want, options)
	}
	if unfit(err) || isAny(err, errMismatch, s3client.ErrChanged, s3client.ErrNoObject, blobstore.ErrLocalChange, blobstore.ErrImportEnded, blobstore.ErrQuota) {
		return 0, errors.Join(err, c.abandon(ctx, o.Key))
	}
	return want.outcome(), err
}

// resume returns the import's upload of key that has this mark, if any, and aborts its others.
func (c copier) resume(ctx context.Context, key, mark string) (found *blobstore.Upload, err error) {
	page, err := c.blobs.ListUploads(ctx, c.bucket, blobstore.ListOptions{Prefix: key, Limit: blobstore.MaxPageSize}, "")
	if err != nil {
		return nil, err
	}
	for _, u := range page.Uploads {
		switch its := u.Header.Get(uploadMark); {
		case u.Key != key || its == "":
		case its == mark && found == nil:
			found = u
		default:
			if err := c.blobs.AbortUpload(ctx, c.bucket, u); err != nil && !errors.Is(err, blobstore.ErrNoUpload) {
				return nil, err
			}
		}
	}
	return found, nil
}

// abandon frees the parts that were copied for key.
func (c copier) abandon(ctx context.Context, key string) error {
	_, err := c.resume(ctx, key, "")
	return err
}

func (c copier) fill(ctx context.Context, o *s3client.Object, u *blobstore.Upload, layout []blobstore.Range) ([]blobstore.PartChoice, error) {
	choices := make([]blobstore.PartChoice, len(layout))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelParts)
	for i, r := range layout {
		group.Go(func() error {
			part, err := c.copyPart(ctx, o, u, i+1, r)
			choices[i] = blobstore.PartChoice{Number: i + 1, ETag: part.ETag}
			return err
		})
	}
	return choices, group.Wait()
}

func (c copier) copyPart(ctx context.Context, o *s3client.Object, u *blobstore.Upload, number int, r blobstore.Range) (blobstore.Part, error) {
	if err := ctx.Err(); err != nil {
		return blobstore.Part{}, err
	}
	have, _, err := c.blobs.ListParts(ctx, c.bucket, u, number-1, 1)
	if err != nil {
		return blobstore.Part{}, err
	}
	if len(have) == 1 && have[0].Number == number && have[0].Size == r.Length {
		c.received.Add(r.Length)
		return have[0], nil
	}
	body := c.read(ctx, o, r)
	defer body.Close()
	return c.blobs.PutPart(ctx, c.bucket, u, number, blobstore.Content{Body: body, Size: r.Length, Hash: checksum.Plan{Algorithm: u.Algorithm}})
}

func (c copier) complete(ctx context.Context, u *blobstore.Upload, choices []blobstore.PartChoice, want proof, options blobstore.PutOptions) error {
	assembly, err := c.blobs.Assemble(ctx, c.bucket, u.Key, u.ID, choices)
	if err != nil {
		return err
	}
	etag := assembly.Object.ETag
	if want.etag != "" && partsOf(want.etag) == 0 { // whole at the source, and too large for that here
		if etag, err = c.md5Of(ctx, assembly); err != nil {
			return err
		}
	}
	if err := want.check(etag, assembly.Object.Checksum); err != nil {
		return err
	}
	_, err = c.blobs.Complete(ctx, c.bucket, u.Key, assembly, options)
	return err
}

func (c copier) md5Of(ctx context.Context, assembly *blobstore.Assembly) (string, error) {
	body, err := c.blobs.OpenAssembly(ctx, assembly)
	if err != nil {
		return "", err
	}
	defer body.Close()
	sum := md5.New()
	_, err = body.WriteTo(sum)
	return hex.EncodeToString(sum.Sum(nil)), err
}
