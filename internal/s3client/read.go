package s3client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Read returns length bytes of o, from offset. The SDK retries a request but not
// its body, so one that breaks or stalls is taken up again where it stopped.
func (b *Bucket) Read(ctx context.Context, o *Object, offset, length int64) io.ReadCloser {
	return &reader{ctx: ctx, bucket: b, object: o, at: offset, end: offset + length}
}

type reader struct {
	ctx     context.Context
	bucket  *Bucket
	object  *Object
	at, end int64

	body   io.ReadCloser // nil until it is needed
	cancel context.CancelFunc
	breaks int // since the last byte
}

func (r *reader) Read(p []byte) (int, error) {
	for r.at < r.end {
		if r.body == nil {
			if err := r.open(); err != nil {
				return 0, err
			}
		}
		watchdog := time.AfterFunc(stallTimeout, r.cancel)
		n, err := r.body.Read(p[:min(int64(len(p)), r.end-r.at)])
		watchdog.Stop()
		r.at += int64(n)
		if err != nil {
			_ = r.Close() // it was only read
		}
		if n > 0 || err == nil {
			r.breaks = 0
			return n, nil
		}
		if r.breaks++; r.breaks == maxAttempts {
			return 0, fmt.Errorf("the body broke off %d times at byte %d: %s", r.breaks, r.at, err.Error())
		}
	}
	return 0, io.EOF
}

func (r *reader) open() error {
	o := r.object
	input := &s3.GetObjectInput{Bucket: &r.bucket.name, Key: &o.Key, IfMatch: aws.String(`"` + o.ETag + `"`)}
	if r.end-r.at < o.Size {
		input.Range = aws.String(fmt.Sprintf("bytes=%d-%d", r.at, r.end-1))
	}
	ctx, cancel := context.WithCancel(r.ctx)
	answer, err := r.bucket.api.GetObject(ctx, input)
	if err != nil {
		cancel()
		return explain(err)
	}
	r.body, r.cancel = answer.Body, cancel
	switch {
	case answer.ETag != nil && unquote(answer.ETag) != o.ETag:
		return errors.Join(ErrChanged, r.Close())
	case input.Range != nil && !strings.HasPrefix(aws.ToString(answer.ContentRange), fmt.Sprintf("bytes %d-", r.at)):
		return errors.Join(errors.New("the service did not send the range that was asked for"), r.Close())
	case answer.ContentLength != nil && *answer.ContentLength != r.end-r.at:
		return errors.Join(fmt.Errorf("the service sent %d bytes in place of %d", *answer.ContentLength, r.end-r.at), r.Close())
	}
	return nil
}

func (r *reader) Close() error {
	if r.body == nil {
		return nil
	}
	defer r.cancel()
	body := r.body
	r.body = nil
	return body.Close()
}
