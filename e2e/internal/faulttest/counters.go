package faulttest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// counters takes numbers from Durable Objects, and peeks at the last one given.
// The input of a take is its caller's name, which no other has, and that of a peek is "".
type counters struct {
	history
	count   int
	callers atomic.Int64
}

// newCounters calls one counter first through each node, so that every node has one to lose.
func newCounters(t *testing.T, project string, nodes []*ledgetest.Server) *counters {
	t.Helper()
	nodes[0].Run("deploy", project)
	c := &counters{count: len(nodes)}
	for n, node := range nodes {
		ledgetest.Must(t, c.call(node, n))
	}
	return c
}

func (c *counters) call(via *ledgetest.Server, n int) error {
	name, caller, query := fmt.Sprint("counter", n%c.count), "", "&peek"
	if n/c.count%2 == 0 {
		caller = fmt.Sprint("call", c.callers.Add(1))
		query = "&caller=" + caller
	}
	return c.record(name, caller, func() (any, error) {
		var number int
		err := askCounter(via, name+query, &number)
		return number, err
	})
}

// scriptError is an answer other than 200.
type scriptError struct {
	status int
	body   []byte
}

func (e scriptError) Error() string       { return fmt.Sprintf("status %d: %.300s", e.status, e.body) }
func (e scriptError) HTTPStatusCode() int { return e.status }

// askCounter uses POST, because Go's client may send a GET twice.
func askCounter(via *ledgetest.Server, query string, answer any) error {
	response, err := via.HTTP.Post(via.At("counter.fn.localhost", "/?name="+query), "", nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return scriptError{response.StatusCode, body}
	}
	return json.Unmarshal(body, answer)
}

func (c *counters) verify(t *testing.T, via *ledgetest.Server) {
	t.Helper()
	c.expectLinearizable(t, counter(), func(name string) []porcupine.Operation {
		var audit struct {
			Integrity string
			Last      int
			Callers   []string
		}
		ledgetest.Must(t, c.record(name, "", func() (any, error) {
			err := askCounter(via, name, &audit)
			return audit.Last, err
		}))
		if audit.Integrity != "ok" || audit.Last != len(audit.Callers) { // as after a call that ran twice
			t.Errorf("%s: integrity %q, and a count of %d with %d callers", name, audit.Integrity, audit.Last, len(audit.Callers))
		}
		return settleTakes(c.calls[name], audit.Callers)
	})
}

func counter() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return 0 },
		Step: func(state, caller, output any) (bool, any) {
			last, _ := state.(int)
			if caller != "" {
				last++
			}
			return output == last, last
		},
	}
}

// settleTakes gives each failed take the number that the counter has on record
// for its caller, and drops it if there is none.
func settleTakes(calls []porcupine.Operation, callers []string) (settled []porcupine.Operation) {
	for _, op := range calls {
		if op.Return == never {
			caller, _ := op.Input.(string)
			if op.Output = slices.Index(callers, caller) + 1; op.Output == 0 {
				continue
			}
		}
		settled = append(settled, op)
	}
	return settled
}
