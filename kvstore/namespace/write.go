package namespace

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"

	"github.com/ledgestore/ledge/internal/sized"
)

const (
	maxInlineBytes = 16 << 10 // a larger value is a blob
	tagBytes       = 12       // so that no key ever sees the same ETag twice
)

// Attributes goes with a value.
type Attributes struct {
	Metadata   json.RawMessage
	Expiration int64 // in seconds since 1970, or 0 for never
	TTL        int64 // in seconds from now; unless 0, it overrides Expiration
}

// Condition can refuse a write, usually with ErrPrecondition, given the pair
// that it would replace or nil. What it accepts is still there when the write commits.
type Condition func(current *Info) error

// PutOptions goes with one value.
type PutOptions struct {
	Attributes
	If Condition
}

// Put stores body under key, and returns once it is durable. The size is -1 if
// it is not known.
func (s *Store) Put(ctx context.Context, ns *Namespace, key string, body io.Reader, size int64, opts PutOptions) (*Info, error) {
	r, err := s.newRecord(ns, key, size, opts.Attributes)
	if err != nil {
		return nil, err
	}
	if opts.If != nil { // refuse what is sure to fail, before any bytes are taken in
		current, err := s.Stat(ctx, ns, key)
		if err == nil || errors.Is(err, ErrNoKey) {
			err = opts.If(current)
		}
		if err != nil {
			return nil, err
		}
	}
	c := &change{key: key, next: r, condition: opts.If}
	if err := s.receive(ctx, c, body, size); err != nil {
		return nil, err
	}
	defer c.close()
	if err := s.apply(ctx, ns, []*change{c}); err != nil {
		return nil, err
	}
	return &r.Info, nil
}

// Delete removes key, if it exists. The condition may be nil.
func (s *Store) Delete(ctx context.Context, ns *Namespace, key string, condition Condition) error {
	if err := CheckKey(key); err != nil {
		return err
	}
	return s.apply(ctx, ns, []*change{{key: key, condition: condition}})
}

// newRecord checks all that is known of a pair before its value arrives.
func (s *Store) newRecord(ns *Namespace, key string, size int64, a Attributes) (*record, error) {
	metadata, metadataErr := compactMetadata(a.Metadata)
	expiration, expiryErr := a.expiry(s.now().Unix())
	for _, err := range []error{CheckKey(key), checkSize(size), metadataErr, expiryErr} {
		if err != nil {
			return nil, err
		}
	}
	tag := random(tagBytes)
	info := Info{Key: key, ETag: hex.EncodeToString(tag), Expiration: expiration, Metadata: metadata}
	return &record{Info: info, namespace: ns.Number, tag: tag}, nil
}

// receive takes in c's value: into its record, or into a blob.
func (s *Store) receive(ctx context.Context, c *change, body io.Reader, size int64) (err error) {
	measured := &sized.Reader{Body: body, Declared: size, Mismatch: ErrIncomplete, Limit: checkSize}
	var head bytes.Buffer
	if size <= maxInlineBytes {
		if _, err := head.ReadFrom(io.LimitReader(measured, maxInlineBytes+1)); err != nil {
			return err
		}
		if head.Len() <= maxInlineBytes {
			c.next.inline, c.next.Size = head.Bytes(), measured.Size()
			return nil
		}
	}
	if c.blob, err = s.blobs.Write(ctx, io.MultiReader(&head, measured), size); err != nil {
		return err
	}
	c.next.blob, c.next.Size = c.blob.ID(), measured.Size()
	return nil
}

func random(n int) []byte {
	b := make([]byte, n)
	rand.Read(b)
	return b
}
