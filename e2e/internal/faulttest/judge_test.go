package faulttest

import (
	"io"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
)

type calls = []porcupine.Operation

func op(began, ended int64, input, output any) porcupine.Operation {
	return porcupine.Operation{Call: began, Return: ended, Input: input, Output: output}
}

func TestSettlingHidesNoBadHistoryOfAnObject(t *testing.T) {
	read, putA, putB := access{}, access{write: "a"}, access{write: "b"}
	createA, createB := access{write: "a", conditional: true}, access{write: "b", conditional: true}
	for name, c := range map[string]struct {
		history calls
		legal   bool
	}{
		"a failed write lands late":       {calls{op(1, never, putA, nil), op(2, 3, read, ""), op(4, 5, read, "a")}, true},
		"a failed write never lands":      {calls{op(1, 2, putA, true), op(3, never, putB, nil), op(4, never, read, nil), op(5, 6, read, "a")}, true},
		"a failed write causes a refusal": {calls{op(1, never, createA, nil), op(2, 3, createB, false), op(4, 5, read, "a")}, true},
		"a failed write comes and goes":   {calls{op(1, never, putA, nil), op(2, 3, read, "a"), op(4, 5, read, "")}, false},
		"a failed write lands twice":      {calls{op(1, never, putA, nil), op(2, 3, read, "a"), op(4, 5, putB, true), op(6, 7, read, "a")}, false},
		"a stale read":                    {calls{op(1, 2, putA, true), op(3, 4, putB, true), op(5, 6, read, "a")}, false},
		"both creators win":               {calls{op(1, 4, createA, true), op(2, 3, createB, true)}, false},
	} {
		if got := porcupine.CheckOperations(register(), settleAccesses(c.history)); got != c.legal {
			t.Errorf("%s: linearizable is %t", name, got)
		}
	}
}

func TestSettlingHidesNoBadHistoryOfACounter(t *testing.T) {
	for name, c := range map[string]struct {
		history calls
		callers []string
		legal   bool
	}{
		"a failed take ran":         {calls{op(1, never, "a", nil), op(2, 3, "b", 2)}, []string{"a", "b"}, true},
		"a failed take did not run": {calls{op(1, never, "a", nil), op(2, 3, "b", 1), op(4, never, "", nil)}, []string{"b"}, true},
		"a number is given twice":   {calls{op(1, 4, "a", 1), op(2, 3, "b", 1)}, []string{"b"}, false},
		"a number is skipped":       {calls{op(1, never, "a", nil), op(2, 3, "b", 2)}, []string{"b"}, false},
		"an old owner answers":      {calls{op(1, 2, "a", 1), op(3, 4, "b", 2), op(5, 6, "", 1)}, []string{"a", "b"}, false},
	} {
		if got := porcupine.CheckOperations(counter(), settleTakes(c.history, c.callers)); got != c.legal {
			t.Errorf("%s: linearizable is %t", name, got)
		}
	}
}

func TestAnOutageLastsUntilCallsAreSteady(t *testing.T) {
	fault, c := time.Now(), new(client)
	add := func(count int, began, ended time.Duration, err error) {
		for range count {
			c.outcomes = append(c.outcomes, outcome{fault.Add(began * time.Second), fault.Add(ended * time.Second), err}) //nolint:durationcheck // the table is in seconds
		}
	}
	expect := func(outage time.Duration, steady bool) {
		t.Helper()
		if r := c.recovery(fault); r.outage != outage*time.Second || r.steady != steady { //nolint:durationcheck // the table is in seconds
			t.Errorf("got %+v, want an outage of %d s and steady %t", r, outage, steady)
		}
	}
	add(steadyCalls, -2, -1, nil)
	expect(0, false)
	add(1, 0, 1, nil)
	add(1, 1, 6, nil) // it succeeded, but only after a stall
	add(steadyCalls, 2, 3, nil)
	expect(6, true)
	add(1, 7, 8, io.EOF)
	expect(8, false)
	add(steadyCalls, 8, 9, nil)
	expect(9, true)
}
