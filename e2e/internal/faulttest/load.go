// Package faulttest keeps clients busy on the nodes of a cluster while a test
// harms it, and then judges all that they were told.
package faulttest

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// maxWait is how long a client waits for an answer before it makes another call
// beside it. A paused node thus wakes to calls that began after others' writes.
const maxWait = 500 * time.Millisecond

// A workload is one kind of call, and the memory of what its callers were promised.
type workload interface {
	// call makes a client's nth call. Any steadyCalls in a row use all that the workload needs.
	call(via *ledgetest.Server, n int) error
	// verify is called once no call is in flight.
	verify(t *testing.T, via *ledgetest.Server)
}

// Load is a client of each workload on each attached node.
type Load struct {
	t       *testing.T
	kinds   []kind
	files   *files
	crews   map[*ledgetest.Server]crew
	running sync.WaitGroup
}

type kind struct {
	workload
	name string
	rest time.Duration // between calls
}

// A crew is the clients of one node.
type crew struct {
	clients []*client
	dismiss context.CancelFunc
}

// Start begins a load on nodes, and returns once it runs well on all of them.
// counterProject is the folder of the counter's script.
func Start(t *testing.T, counterProject string, nodes ...*ledgetest.Server) *Load {
	t.Helper()
	l := &Load{t: t, files: newFiles(nodes[0]), crews: map[*ledgetest.Server]crew{}}
	l.kinds = []kind{
		{newObjects(nodes[0]), "objects", 5 * time.Millisecond},
		{newCounters(t, counterProject, nodes), "counters", 30 * time.Millisecond},
		{l.files, "files", 100 * time.Millisecond},
	}
	t.Cleanup(l.running.Wait)
	for _, node := range nodes {
		l.Attach(node)
	}
	l.Resumed("the start", time.Now(), nodes...)
	return l
}

// Attach starts clients on a node's present process.
func (l *Load) Attach(node *ledgetest.Server) {
	ctx, dismiss := context.WithCancel(l.t.Context()) //nolint:gosec // Detach calls it
	via, members := *node, crew{dismiss: dismiss}     // a copy, since a restart changes the addresses
	for _, k := range l.kinds {
		c := &client{kind: k}
		members.clients = append(members.clients, c)
		l.running.Go(func() { l.run(ctx, c, &via) })
	}
	l.crews[node] = members
}

// Detach stops new calls to a node.
func (l *Load) Detach(node *ledgetest.Server) {
	l.crews[node].dismiss()
	delete(l.crews, node)
}

func (l *Load) run(ctx context.Context, c *client, via *ledgetest.Server) {
	for ctx.Err() == nil {
		n, answered := c.begin(), make(chan struct{})
		l.running.Go(func() {
			defer close(answered)
			err := c.call(via, n)
			if c.end(n, err); isWrongAnswer(err) {
				l.t.Errorf("%s, through %s: %v", c.name, via.URL.Host, err)
			}
		})
		select {
		case <-answered:
			time.Sleep(c.rest)
		case <-time.After(maxWait):
		}
	}
}

var errWrongBytes = errors.New("the bytes are not those that were stored")

// isWrongAnswer tells a lie from a failure. A node in trouble may give a 5xx
// or no answer, but may not say that a key is invalid or a bucket absent.
func isWrongAnswer(err error) bool {
	status := statusOf(err)
	return errors.Is(err, errWrongBytes) || (status >= http.StatusMultipleChoices && status < http.StatusInternalServerError)
}

// statusOf returns the HTTP status behind an error, or 0.
func statusOf(err error) int {
	var answer interface{ HTTPStatusCode() int }
	if errors.As(err, &answer) {
		return answer.HTTPStatusCode()
	}
	return 0
}

// Finish ends the load, and checks its whole history against what a node now says.
func (l *Load) Finish(via *ledgetest.Server) {
	l.t.Helper()
	for node := range l.crews {
		l.Detach(node)
	}
	l.running.Wait()
	for _, k := range l.kinds {
		k.verify(l.t, via)
	}
}
