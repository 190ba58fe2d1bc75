package faulttest

import (
	"bytes"
	"context"
	"crypto/md5"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

const (
	objectsBucket = "contended"
	objectKeys    = 6 // the odd ones are only ever written on a condition
	writesPerKey  = 6
)

// objects races reads and writes on a few keys. Every write has bytes of its own.
type objects struct {
	history
	writes atomic.Int64
	seen   sync.Map // the ETag that each key was last known to have
}

// An access is a call on one key. Values are ETags, and "" stands for no object.
type access struct {
	write       string // empty for a read
	conditional bool
	expect      string
}

func newObjects(via *ledgetest.Server) *objects {
	via.NewBucket(objectsBucket)
	return new(objects)
}

func objectKey(n int) string { return fmt.Sprint("key", n) }

func etagOf(body []byte) string { return fmt.Sprintf(`"%x"`, md5.Sum(body)) }

func (o *objects) call(via *ledgetest.Server, n int) error {
	// All clients are on one key at a time, so that it is cached wherever a write finds it.
	key := int(o.writes.Load() / writesPerKey % objectKeys)
	if n%4 > 0 {
		return o.read(via, objectKey(key))
	}
	return o.write(via, objectKey(key), key%2 == 1)
}

// read works the value out from the bytes, so that a torn object matches no write.
func (o *objects) read(via *ledgetest.Server, key string) error {
	return o.record(key, access{}, func() (any, error) {
		body, err := via.Bucket(objectsBucket).Get(key)
		if isAbsent(err) {
			return "", nil
		} else if err != nil {
			return nil, err
		}
		o.seen.Store(key, etagOf(body))
		return etagOf(body), nil
	})
}

func (o *objects) write(via *ledgetest.Server, key string, conditional bool) error {
	body := ledgetest.Content(fmt.Sprint(o.writes.Add(1)), 16+rand.IntN(20_000))
	in := access{write: etagOf(body), conditional: conditional}
	put := &s3.PutObjectInput{Bucket: aws.String(objectsBucket), Key: &key, Body: bytes.NewReader(body)}
	if seen, exists := o.seen.Load(key); conditional && exists {
		in.expect, _ = seen.(string)
		put.IfMatch = &in.expect
	} else if conditional {
		put.IfNoneMatch = aws.String("*")
	}
	return o.record(key, in, func() (applied any, err error) {
		_, err = via.S3.PutObject(context.Background(), put)
		if statusOf(err) == http.StatusPreconditionFailed {
			return false, nil
		} else if err == nil {
			o.seen.Store(key, in.write)
		}
		return true, err
	})
}

func (o *objects) verify(t *testing.T, via *ledgetest.Server) {
	t.Helper()
	for key := range objectKeys {
		ledgetest.Must(t, o.read(via, objectKey(key)))
	}
	o.expectLinearizable(t, register(), func(key string) []porcupine.Operation { return settleAccesses(o.calls[key]) })
}

// register specifies a key as a register with compare-and-swap.
func register() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return "" },
		Step: func(current, input, output any) (bool, any) {
			switch in, _ := input.(access); {
			case in.write == "":
				return output == current, current
			case in.conditional && in.expect != current:
				return output == false, current
			default:
				return output == true, in.write
			}
		},
	}
}

// settleAccesses keeps a failed write only if it was read. One that was not can
// explain no answer: on a key whose writes are all conditional it would have
// stayed until the last read, and on the others nothing is refused.
func settleAccesses(calls []porcupine.Operation) []porcupine.Operation {
	answers := map[any]bool{}
	for i, op := range calls {
		if answers[op.Output] = true; op.Return == never {
			calls[i].Output = true
		}
	}
	return slices.DeleteFunc(calls, func(op porcupine.Operation) bool {
		in, _ := op.Input.(access)
		return op.Return == never && (in.write == "" || !answers[in.write])
	})
}
