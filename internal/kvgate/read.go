package kvgate

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// MaxBulkReadBytes bounds the values of one GetMany, which are all in memory.
const MaxBulkReadBytes = namespace.MaxValueBytes

// ErrReadTooLarge means that a bulk read is over MaxBulkReadBytes.
var ErrReadTooLarge = errors.New("the values are too large for one bulk read")

// Value is an open value. What was read of it is metered when it is closed.
type Value struct {
	*namespace.Info

	stored  *namespace.Value
	session *Session
	sent    int64
}

// Get opens a value, or fails with namespace.ErrNoKey. The caller must close it.
func (s *Session) Get(ctx context.Context, key string) (*Value, error) {
	stored, err := s.gate.store.Get(ctx, s.Namespace, key)
	s.settle(err, usage.Counts{KVReads: 1})
	if err != nil {
		return nil, err
	}
	return &Value{Info: stored.Info, stored: stored, session: s}, nil
}

// Read implements io.Reader.
func (v *Value) Read(p []byte) (int, error) {
	n, err := v.stored.Read(p)
	v.sent += int64(n)
	return n, err
}

// WriteTo implements io.WriterTo.
func (v *Value) WriteTo(w io.Writer) (int64, error) {
	n, err := v.stored.WriteTo(w)
	v.sent += n
	return n, err
}

// Bytes returns the whole value, which must not be changed, in place of reading it.
func (v *Value) Bytes() (whole []byte, err error) {
	if whole, err = readWhole(v.stored); err == nil {
		v.sent = v.Size
	}
	return whole, err
}

// Close lets the bytes go. It may be called again.
func (v *Value) Close() error {
	if v.sent > 0 {
		v.session.settle(nil, usage.Counts{EgressBytes: v.sent})
		v.sent = 0
	}
	return v.stored.Close()
}

func readWhole(v *namespace.Value) ([]byte, error) {
	if whole, ok := v.Inline(); ok {
		return whole, nil
	}
	whole := make([]byte, v.Size)
	_, err := io.ReadFull(v, whole)
	return whole, err
}

// Found is a pair that GetMany read. Its value must not be changed.
type Found struct {
	*namespace.Info // nil if the key is not there
	Value           []byte
}

// GetMany reads keys, each of which counts as a read, and answers in their order.
func (s *Session) GetMany(ctx context.Context, keys []string) ([]Found, error) {
	if len(keys) > namespace.MaxBulkReads {
		return nil, fmt.Errorf("%w: %d, where %d is the limit", namespace.ErrBulkTooLarge, len(keys), namespace.MaxBulkReads)
	}
	found := make([]Found, len(keys))
	counts := usage.Counts{KVReads: int64(len(keys))}
	for i, key := range keys {
		value, err := s.gate.store.Get(ctx, s.Namespace, key)
		if errors.Is(err, namespace.ErrNoKey) {
			continue
		}
		if err != nil {
			return nil, err
		}
		found[i].Info = value.Info
		if counts.EgressBytes += value.Size; counts.EgressBytes > MaxBulkReadBytes {
			err = fmt.Errorf("%w: %d MiB is the limit", ErrReadTooLarge, MaxBulkReadBytes>>20)
		} else {
			found[i].Value, err = readWhole(value)
		}
		if err := errors.Join(err, value.Close()); err != nil {
			return nil, err
		}
	}
	s.settle(nil, counts)
	return found, nil
}

// Stat describes a pair, which counts as a read, or fails with namespace.ErrNoKey.
func (s *Session) Stat(ctx context.Context, key string) (*namespace.Info, error) {
	info, err := s.gate.store.Stat(ctx, s.Namespace, key)
	s.settle(err, usage.Counts{KVReads: 1})
	return info, err
}

// List returns a page of keys.
func (s *Session) List(ctx context.Context, options namespace.ListOptions) (namespace.Page, error) {
	page, err := s.gate.store.List(ctx, s.Namespace, options)
	s.settle(err, usage.Counts{KVLists: 1})
	return page, err
}
