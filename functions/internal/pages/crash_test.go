package pages

import (
	"bytes"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

// failFrom makes every call to a drive fail from the nth sync on, and reports whether that came.
func (f *fixture) failFrom(n int64) (failed func() bool) {
	var syncs atomic.Int64
	f.sim.SetHook(func(op simfs.Op, _ string) error {
		if op == simfs.Sync {
			syncs.Add(1)
		}
		if syncs.Load() >= n {
			return errors.New("no power")
		}
		return nil
	})
	return func() bool { return syncs.Load() >= n }
}

func TestATransactionIsAtomicThroughACrashAtAnySync(t *testing.T) {
	const size = 100
	first := noise(1, 0, size)
	before, alarm := applied(nil, size, first...), Alarm{Time: 1000}
	for name, c := range map[string]struct {
		staged []Page
		Change
	}{
		"small":          {nil, Change{noise(2, 98, 103), 105, &alarm}},
		"large":          {nil, Change{noise(2, 10, 130), 130, &alarm}},
		"staged and cut": {noise(2, 0, 120), Change{noise(3, 5, 8), 90, &alarm}},
		"wiped":          {nil, Change{nil, 0, &alarm}},
	} {
		t.Run(name, func(t *testing.T) {
			after := applied(before, c.Size, slices.Concat(c.staged, c.Pages)...)
			for step, crashed := int64(1), true; crashed; step++ {
				f, ctx := newFixture(t), t.Context()
				d := f.claim(testID(1))
				f.must(d.Commit(ctx, Change{Pages: first, Size: size}))
				failed := f.failFrom(step)
				acked := d.Stage(ctx, c.staged) == nil && d.Commit(ctx, c.Change) == nil
				crashed = failed()
				f.crash(uint64(step))

				if step%3 == 0 { // the sweeper, and not the next owner, clears up
					f.must(f.Maintain(ctx))
					if left := f.records(chores) + f.records(owners); left > 0 {
						t.Fatalf("sync %d: the sweeper left %d records", step, left)
					}
				}
				d = f.claim(testID(1))
				got, want := f.contents(d), before
				if acked || d.Head().Alarm == alarm {
					want = after
				}
				if !bytes.Equal(got, want) || acked && f.records(alarms) != 1 {
					t.Fatalf("sync %d, acknowledged %t: half a transaction, with the head %+v", step, acked, d.Head())
				}

				// What the crash left must not show through a later write.
				next := noise(4, 20, 21)
				f.must(d.Commit(ctx, Change{Pages: next, Size: 140}))
				f.want(f.claim(testID(1)), applied(want, 140, next...))
				if left := f.records(chores) + f.records(overlays); left > 0 || f.records(bodies) != 140 {
					t.Fatalf("sync %d: %d stray records, and %d pages", step, left, f.records(bodies))
				}
				f.close()
			}
		})
	}
}
