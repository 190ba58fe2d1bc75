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

func TestALostLeaseCommitsNothing(t *testing.T) {
	const term = time.Minute
	for name, lose := range map[string]func(*fixture, Lease, *time.Time){
		"it runs out":    func(_ *fixture, _ Lease, now *time.Time) { *now = now.Add(term) },
		"it is released": func(f *fixture, lease Lease, _ *time.Time) { f.must(f.Release(f.t.Context(), lease)) },
		"a restart":      func(f *fixture, _ Lease, _ *time.Time) { f.crash(1); f.must(f.open()) },
	} {
		t.Run(name, func(t *testing.T) {
			f, ctx, now := newFixture(t), t.Context(), time.Now()
			f.leases.now = func() time.Time { return now }
			first, err := f.Acquire(ctx, "node", term)
			f.must(err)
			for range 3 {
				now = now.Add(term - 1)
				f.must(f.Renew(ctx, first, term))
			}
			if _, err := f.Acquire(ctx, "node", term); !errors.Is(err, ErrLeaseHeld) {
				t.Fatalf("a second holder: %v", err)
			}
			f.must(f.putUnder(first, "before"))

			lose(f, first, &now)
			if err := f.Renew(ctx, first, term); !errors.Is(err, ErrLeaseLost) {
				t.Errorf("renewing a lost lease: %v", err)
			}
			second, err := f.Acquire(ctx, "node", term)
			f.must(errors.Join(err, f.Release(ctx, first)))
			if held, _ := f.Held(ctx, first); held {
				t.Error("the lost lease is held again")
			}
			if err := f.putUnder(first, "stale"); !errors.Is(err, ErrLeaseLost) {
				t.Errorf("a commit under the lost lease: %v", err)
			}
			f.must(f.putUnder(second, "after"))
			f.want(map[string]string{"before": "", "after": ""})
		})
	}
}
