package faulttest

import (
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
)

// never is when a call that failed returned: it may take effect at any later time.
const never = math.MaxInt64

// A history is the calls made on several registers or counters, by name.
type history struct {
	clock atomic.Int64

	mu    sync.Mutex
	calls map[string][]porcupine.Operation
}

// record runs a call, and notes what it was asked and what it answered.
func (h *history) record(name string, input any, call func() (output any, err error)) error {
	op := porcupine.Operation{Input: input, Call: h.clock.Add(1), Return: never}
	output, err := call()
	if err == nil {
		op.Output, op.Return = output, h.clock.Add(1)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.calls == nil {
		h.calls = map[string][]porcupine.Operation{}
	}
	h.calls[name] = append(h.calls[name], op)
	return err
}

// expectLinearizable checks each name's calls. Every failed call doubles
// porcupine's search, so settle returns them dropped or completed by what was seen later.
func (h *history) expectLinearizable(t *testing.T, model porcupine.Model, settle func(name string) []porcupine.Operation) {
	t.Helper()
	names, checked := slices.Sorted(maps.Keys(h.calls)), 0
	for _, name := range names {
		calls := settle(name)
		checked += len(calls)
		if result := porcupine.CheckOperationsTimeout(model, calls, time.Minute); result != porcupine.Ok {
			t.Errorf("%s: porcupine finds its history %s", name, result)
			for _, op := range calls {
				t.Logf("%d-%d %+v: %+v", op.Call, op.Return, op.Input, op.Output)
			}
		}
	}
	t.Logf("porcupine checked %d calls on %v", checked, names)
}
