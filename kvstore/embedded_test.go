package kvstore

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

func TestABatchIsOneSyncOfEachMirror(t *testing.T) {
	f := newFixture(t)
	f.must(f.put("first", ""))
	var syncs atomic.Int64
	f.sim.SetHook(func(op simfs.Op, _ string) error {
		if op == simfs.Sync {
			syncs.Add(1)
		}
		return nil
	})
	var txn Txn
	txn.Add("count", 1)
	f.must(errors.Join(f.asOneBatch(&txn, &txn, &txn, &txn)...))
	if syncs.Load() != 3 {
		t.Errorf("%d syncs of 3 mirrors", syncs.Load())
	}
}

func TestReadersNeitherWaitForASyncNorSeePastIt(t *testing.T) {
	f := newFixture(t)
	f.must(f.put("k", "old"))
	var seen sync.Map
	f.sim.SetHook(func(simfs.Op, string) error {
		e, _ := f.Get(t.Context(), "k")
		seen.Store(string(e.Value), true)
		return nil
	})
	f.must(f.put("k", "new"))
	f.sim.SetHook(nil)
	_, old := seen.Load("old")
	if _, early := seen.Load("new"); !old || early {
		t.Errorf("during the sync: saw old %t, saw new %t", old, early)
	}
}
