package kvgate

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// Session is one caller's use of one namespace. Its methods are those of
// namespace.Store, and are safe for concurrent use.
type Session struct {
	Namespace *namespace.Namespace

	gate  *Gate
	right access.Right
	by    usage.Account
}

// Require refuses a caller who lacks a right. Each method does so itself: this
// is for refusing before a body is read.
func (s *Session) Require(right access.Right) error {
	switch {
	case s.right >= right:
		return nil
	case s.right == access.NoRight:
		return fmt.Errorf("%w: this key may not use that namespace", access.ErrDenied)
	case s.right == access.ReadPairs:
		return fmt.Errorf("%w: this key is read-only", access.ErrDenied)
	}
	return fmt.Errorf("%w: a limited key cannot rename or delete a namespace", access.ErrDenied)
}

// settle counts an operation that got an answer about a key, even "not found".
// A refused one, or a failure of ours, costs nothing.
func (s *Session) settle(err error, c usage.Counts) {
	if err == nil || errors.Is(err, namespace.ErrNoKey) || errors.Is(err, namespace.ErrPrecondition) {
		s.gate.meter.Record(s.Namespace.Account(), s.by, c)
	}
}

// Put stores a value, whose size is -1 if it is not known.
func (s *Session) Put(ctx context.Context, key string, body io.Reader, size int64, options namespace.PutOptions) (*namespace.Info, error) {
	if err := s.Require(access.WritePairs); err != nil {
		return nil, err
	}
	info, err := s.gate.store.Put(ctx, s.Namespace, key, body, size, options)
	counts := usage.Counts{KVWrites: 1}
	if err == nil {
		counts.IngressBytes = info.Size
	}
	s.settle(err, counts)
	return info, err
}

// PutMany stores pairs, each of which counts as a write.
func (s *Session) PutMany(ctx context.Context, pairs []namespace.Pair) error {
	if err := s.Require(access.WritePairs); err != nil {
		return err
	}
	counts := usage.Counts{KVWrites: int64(len(pairs))}
	for _, p := range pairs {
		counts.IngressBytes += int64(len(p.Value))
	}
	err := s.gate.store.PutMany(ctx, s.Namespace, pairs)
	s.settle(err, counts)
	return err
}

// Delete removes a key, if it exists. The condition may be nil.
func (s *Session) Delete(ctx context.Context, key string, condition namespace.Condition) error {
	if err := s.Require(access.WritePairs); err != nil {
		return err
	}
	err := s.gate.store.Delete(ctx, s.Namespace, key, condition)
	s.settle(err, usage.Counts{KVDeletes: 1})
	return err
}

// DeleteMany removes keys, each of which counts as a delete.
func (s *Session) DeleteMany(ctx context.Context, keys []string) error {
	if err := s.Require(access.WritePairs); err != nil {
		return err
	}
	err := s.gate.store.DeleteMany(ctx, s.Namespace, keys)
	s.settle(err, usage.Counts{KVDeletes: int64(len(keys))})
	return err
}

// Rename gives the namespace another title.
func (s *Session) Rename(ctx context.Context, title string) (*namespace.Namespace, error) {
	if err := s.Require(access.ManageNamespace); err != nil {
		return nil, err
	}
	if err := s.gate.checkTitle(ctx, title, s.Namespace.ID); err != nil {
		return nil, err
	}
	return s.gate.store.Rename(ctx, s.Namespace, title)
}

// Remove deletes the namespace and all that it holds.
func (s *Session) Remove(ctx context.Context) error {
	if err := s.Require(access.ManageNamespace); err != nil {
		return err
	}
	return s.gate.store.Remove(ctx, s.Namespace)
}
