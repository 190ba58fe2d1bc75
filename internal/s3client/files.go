package s3client

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// fileTimeout bounds the transfer of an object that is held in memory, retries included.
const fileTimeout = 20 * time.Minute

// ErrTooLarge means that an object is over the limit that Get was given.
var ErrTooLarge = errors.New("the object is too large")

// Put stores a small object, which the service checks against its MD5.
func (b *Bucket) Put(ctx context.Context, key string, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, fileTimeout)
	defer cancel()
	sum := md5.Sum(data)
	_, err := b.api.PutObject(ctx, &s3.PutObjectInput{
		Bucket: &b.name, Key: &key, Body: bytes.NewReader(data), ContentMD5: aws.String(base64.StdEncoding.EncodeToString(sum[:])),
	})
	return explain(err)
}

// Get returns an object of at most limit bytes, or fails with ErrNoObject. The
// SDK retries a request but not its body, so one that breaks off is asked for again.
func (b *Bucket) Get(ctx context.Context, key string, limit int64) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, fileTimeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		answer, err := b.api.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: &key})
		if err != nil {
			return nil, explain(err)
		}
		data := bytes.NewBuffer(make([]byte, 0, min(max(0, aws.ToInt64(answer.ContentLength)), limit)+bytes.MinRead))
		n, err := data.ReadFrom(io.LimitReader(answer.Body, limit+1))
		_ = answer.Body.Close() // it was only read
		switch {
		case n > limit:
			return nil, ErrTooLarge
		case err == nil:
			return data.Bytes(), nil
		case attempt == maxAttempts:
			return nil, fmt.Errorf("the body of %s broke off %d times: %w", key, attempt, err)
		}
	}
}

// Delete removes an object, if it exists.
func (b *Bucket) Delete(ctx context.Context, key string) error {
	_, err := b.api.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: &key})
	if err = explain(err); errors.Is(err, ErrNoObject) {
		return nil
	}
	return err
}
