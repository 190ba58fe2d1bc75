package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

const counterCallers = 64

// tally remembers which call was given each number.
type tally struct {
	t     *testing.T
	s     *ledgetest.Server
	calls atomic.Int64

	mu    sync.Mutex
	given map[int]string
}

func (c *tally) url() string { return c.s.At("counter.fn.localhost", "/") }

func (c *tally) count() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.given)
}

// take asks for a number. A call that fails was promised nothing.
func (c *tally) take() (ok bool) {
	caller := fmt.Sprint("call-", c.calls.Add(1))
	response, err := c.s.HTTP.Get(c.url() + "?caller=" + caller)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	var number int
	if response.StatusCode != http.StatusOK || json.NewDecoder(response.Body).Decode(&number) != nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if earlier, twice := c.given[number]; twice {
		c.t.Errorf("%d was given to %s and to %s", number, earlier, caller)
	}
	c.given[number] = caller
	return true
}

// awaitMore waits until the callers have been given more numbers than can have been on their way.
func (c *tally) awaitMore() {
	enough := c.count() + 3*counterCallers
	ledgetest.Eventually(c.t, "the counter to go on", func() bool { return c.count() >= enough })
}

// under runs fault while the callers are busy.
func (c *tally) under(fault func()) {
	var done atomic.Bool
	var callers sync.WaitGroup
	defer callers.Wait()
	defer done.Store(true)
	for range counterCallers {
		callers.Go(func() {
			for !done.Load() {
				if !c.take() {
					time.Sleep(10 * time.Millisecond)
				}
			}
		})
	}
	c.awaitMore()
	fault()
}

func (c *tally) audit(after string) {
	var found struct {
		Integrity string
		Last      int
		Callers   []string
		Stamps    []int
	}
	must(c.t, json.Unmarshal([]byte(c.s.Expect(c.url(), http.StatusOK, "").Body), &found))
	if found.Integrity != "ok" || found.Last != len(found.Callers) || !slices.Equal(found.Stamps, []int{(found.Last-1)/100*100 + 1}) {
		c.t.Fatalf("after %s: integrity %q, a count of %d with %d rows, stamps %v", after, found.Integrity, found.Last, len(found.Callers), found.Stamps)
	}
	for number, caller := range c.given {
		if number > found.Last || found.Callers[number-1] != caller {
			c.t.Fatalf("after %s: the counter is at %d, and has forgotten that it gave %d to %s", after, found.Last, number, caller)
		}
	}
}

func TestACounterNeverRepeatsOrForgetsANumber(t *testing.T) {
	s := ledgetest.New(t, "http")
	s.Run("deploy", counterProject)
	c := &tally{t: t, s: s, given: map[int]string{}}

	for range *kills / 2 {
		c.under(func() {
			for _, pid := range s.Runners() {
				_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended by itself
			}
			c.awaitMore()
		})
		c.audit("killed runners")

		c.under(func() {
			s.Run("deploy", counterProject)
			c.awaitMore()
		})
		c.audit("a redeploy")

		c.under(s.Kill)
		s.Start()
		c.audit("kill -9")
	}

	c.under(func() {
		remove(t, s.Drive(1), s.Drive(2))
		c.awaitMore()
		s.Kill()
	})
	remove(t, filepath.Join(s.Data(), "index"))
	s.Start()
	c.audit("the loss of two drives and the index")
	c.under(func() {})
	c.audit("more calls on four drives")
}
