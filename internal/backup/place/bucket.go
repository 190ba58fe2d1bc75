package place

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/ledgestore/ledge/internal/s3client"
)

// Bucket is a Place at an S3 service.
type Bucket struct {
	client *s3client.Bucket
	at     s3client.Location
}

// OpenBucket checks that a bucket can be listed, and takes the prefix as a folder in it.
func OpenBucket(ctx context.Context, at s3client.Location) (b *Bucket, err error) {
	if at.Prefix != "" {
		at.Prefix = strings.TrimSuffix(at.Prefix, "/") + "/"
	}
	b = &Bucket{}
	if b.at, err = s3client.Probe(ctx, at); err != nil {
		return nil, err
	}
	b.client, err = s3client.Open(b.at)
	return b, err
}

// Close drops the connections.
func (b *Bucket) Close() { b.client.Close() }

func (b *Bucket) String() string { return b.at.String() }

// Put implements Place.
func (b *Bucket) Put(ctx context.Context, name string, data []byte) error {
	return b.client.Put(ctx, b.at.Prefix+name, data)
}

// Get implements Place.
func (b *Bucket) Get(ctx context.Context, name string) ([]byte, error) {
	data, err := b.client.Get(ctx, b.at.Prefix+name, maxFileBytes)
	switch {
	case errors.Is(err, s3client.ErrNoObject):
		return nil, fs.ErrNotExist
	case errors.Is(err, s3client.ErrTooLarge):
		return nil, ErrTooLarge
	}
	return data, err
}

// List implements Place.
func (b *Bucket) List(ctx context.Context, folder string, visit func(name string, size int64)) error {
	return b.client.Walk(ctx, b.at.Prefix+folder+"/", func(e s3client.Entry) error {
		visit(strings.TrimPrefix(e.Key, b.at.Prefix), e.Size)
		return nil
	})
}

// Delete implements Place.
func (b *Bucket) Delete(ctx context.Context, name string) error {
	return b.client.Delete(ctx, b.at.Prefix+name)
}
