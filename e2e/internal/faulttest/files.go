package faulttest

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

const filesBucket = "files"

// files writes each key once, so that no later write can hide a lost one.
type files struct {
	keys atomic.Int64

	mu    sync.Mutex
	known []file
}

type file struct {
	key  string
	size int
	fate fate
}

type fate int

const (
	unanswered fate = iota // whole or absent
	stored
	deleted
)

func newFiles(via *ledgetest.Server) *files {
	via.NewBucket(filesBucket)
	return new(files)
}

// call stores a file, sometimes deletes it, and reads an earlier one.
func (f *files) call(via *ledgetest.Server, n int) error {
	b := via.Bucket(filesBucket)
	next := file{key: fmt.Sprint(f.keys.Add(1)), size: rand.IntN(32 << 10), fate: stored}
	if n%steadyCalls == 1 {
		next.size += 1 << 20 // a segment of its own
	}
	err := b.Put(next.key, ledgetest.Content(next.key, next.size))
	if err == nil && n%7 == 6 {
		next.fate, err = deleted, b.Delete(next.key)
	}
	if err != nil {
		next.fate = unanswered
	}
	f.mu.Lock()
	f.known = append(f.known, next)
	earlier := f.known[rand.IntN(len(f.known))]
	f.mu.Unlock()
	if err != nil {
		return err
	}
	return earlier.check(b)
}

func isAbsent(err error) bool {
	_, absent := errors.AsType[*types.NoSuchKey](err)
	return absent
}

func (f file) check(b ledgetest.Bucket) error {
	got, err := b.Get(f.key)
	switch {
	case isAbsent(err) && f.fate != stored:
		return nil
	case err != nil:
		return fmt.Errorf("read file %s: %w", f.key, err)
	case f.fate == deleted:
		return fmt.Errorf("file %s was deleted: %w", f.key, errWrongBytes)
	case !bytes.Equal(got, ledgetest.Content(f.key, f.size)):
		return fmt.Errorf("file %s: %w", f.key, errWrongBytes)
	}
	return nil
}

// ExpectFiles reads through a node every file written so far. The load goes on meanwhile.
func (l *Load) ExpectFiles(via *ledgetest.Server) {
	l.t.Helper()
	l.files.verify(l.t, via)
}

func (f *files) verify(t *testing.T, via *ledgetest.Server) {
	t.Helper()
	f.mu.Lock()
	known := slices.Clone(f.known)
	f.mu.Unlock()
	b := via.Bucket(filesBucket)
	listed := b.Sizes()
	for _, file := range known {
		ledgetest.Must(t, file.check(b))
		if _, ok := listed[file.key]; file.fate != unanswered && ok != (file.fate == stored) {
			t.Errorf("%+v: listed is %t", file, ok)
		}
	}
	t.Logf("read back %d files", len(known))
}
