package kvstore

import (
	"errors"
	"testing"
	"time"
)

func (f *fixture) putUnder(lease Lease, key string) error {
	var txn Txn
	txn.IfHeld(lease)
	txn.Put(key, nil)
	return f.Commit(f.t.Context(), &txn)
}

const term = time.Minute

func aLeaseThatRunsOutCommitsNothing(t *testing.T, f *fixture) {
	aLostLeaseCommitsNothing(t, f, func(Lease) { f.pass(term) })
}

func aReleasedLeaseCommitsNothing(t *testing.T, f *fixture) {
	aLostLeaseCommitsNothing(t, f, func(lease Lease) { f.must(f.Release(t.Context(), lease)) })
}

func TestARestartVoidsEveryLease(t *testing.T) {
	f := newFixture(t)
	aLostLeaseCommitsNothing(t, f, func(Lease) { f.crash(1); f.must(f.open()) })
}

func aLostLeaseCommitsNothing(t *testing.T, f *fixture, lose func(Lease)) {
	ctx := t.Context()
	first, err := f.Acquire(ctx, "node", term)
	f.must(err)
	for range 3 {
		f.pass(term / 2)
		f.must(f.Renew(ctx, first, term))
	}
	if _, err := f.Acquire(ctx, "node", term); !errors.Is(err, ErrLeaseHeld) {
		t.Fatalf("a second holder: %v", err)
	}
	f.must(f.putUnder(first, "before"))

	lose(first)
	if err := f.Renew(ctx, first, term); !errors.Is(err, ErrLeaseLost) {
		t.Errorf("renewing a lost lease: %v", err)
	}
	if err := f.putUnder(first, "stale"); !errors.Is(err, ErrLeaseLost) {
		t.Errorf("a commit under the lost lease: %v", err)
	}
	second, err := f.Acquire(ctx, "node", term)
	f.must(errors.Join(err, f.Release(ctx, first)))
	if held, err := f.Held(ctx, first); held || err != nil {
		t.Errorf("the lost lease is held again, or %v", err)
	}
	if err := f.putUnder(first, "stale"); !errors.Is(err, ErrLeaseLost) {
		t.Errorf("a commit under the replaced lease: %v", err)
	}
	f.must(f.putUnder(second, "after"))
	f.want(map[string]string{"before": "", "after": ""})
}
