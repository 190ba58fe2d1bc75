package simulation

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

// request is a call on one key. Values are ETags, and "" stands for no object.
type request struct {
	key         string
	writes      bool
	value       string
	conditional bool
	expect      string
}

type response struct {
	value   string
	refused bool
}

// registers specifies each key as a register with compare-and-swap.
func registers() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return "" },
		Step: func(current, input, output any) (bool, any) {
			switch in, out := input.(request), output.(response); {
			case !in.writes:
				return out.value == current, current
			case in.conditional && in.expect != current:
				return out.refused, current
			default:
				return !out.refused, in.value
			}
		},
		Partition: func(history []porcupine.Operation) (parts [][]porcupine.Operation) {
			byKey := map[string][]porcupine.Operation{}
			for _, op := range history {
				key := op.Input.(request).key
				byKey[key] = append(byKey[key], op)
			}
			for _, part := range byKey {
				parts = append(parts, part)
			}
			return parts
		},
	}
}

var errRefused = errors.New("the condition does not hold")

// client makes random requests, and records them.
type client struct {
	store   *blobstore.Store
	bucket  *blobstore.Bucket
	random  *rand.Rand
	clock   *atomic.Int64
	seen    map[string]string // by key
	history []porcupine.Operation
}

func (c *client) call(ctx context.Context) (err error) {
	in := request{key: fmt.Sprint("key", c.random.IntN(3)), writes: c.random.IntN(2) == 0, conditional: c.random.IntN(4) > 0}
	in.expect = c.seen[in.key]
	var out response
	began := c.clock.Add(1)
	switch {
	case !in.writes:
		out.value, err = c.read(ctx, in.key)
	case c.random.IntN(4) == 0:
		err = c.store.Delete(ctx, c.bucket, in.key, in.condition)
	default:
		body := strings.Repeat(fmt.Sprintln(began), 1+c.random.IntN(4000))
		in.value = etagOf([]byte(body))
		content := blobstore.Content{Body: strings.NewReader(body), Size: int64(len(body))}
		_, err = c.store.Put(ctx, c.bucket, in.key, content, blobstore.PutOptions{If: in.condition})
	}
	if out.refused = errors.Is(err, errRefused); out.refused {
		err = nil
	} else {
		c.seen[in.key] = in.value + out.value
	}
	c.history = append(c.history, porcupine.Operation{Input: in, Call: began, Output: out, Return: c.clock.Add(1)})
	return err
}

func (r request) condition(current *blobstore.Object) error {
	var etag string
	if current != nil {
		etag = current.ETag
	}
	if r.conditional && etag != r.expect {
		return errRefused
	}
	return nil
}

// read works the value out from the bytes, so that a torn object matches no write.
func (c *client) read(ctx context.Context, key string) (string, error) {
	r, err := c.store.Open(ctx, c.bucket, key, nil)
	if errors.Is(err, blobstore.ErrNoObject) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer r.Close()
	body, err := io.ReadAll(r)
	return etagOf(body), err
}

// keepUp compacts, snapshots, scrubs and swaps drives until done is set.
func keepUp(ctx context.Context, s *stack, done *atomic.Bool) (err error) {
	for round := 0; err == nil && !done.Load(); round++ {
		switch err = s.maintain(ctx); round % 16 {
		case 3:
			err = errors.Join(err, s.meta.Snapshot(ctx))
		case 7:
			report, scrubErr := s.blobs.Scrub(ctx, blobstore.ScrubOptions{Heal: true})
			if err = errors.Join(err, scrubErr); report.LostCount+report.UnavailableCount > 0 {
				err = fmt.Errorf("a scrub reports losses: %v, %v", report.Lost, report.Unavailable)
			}
		case 11:
			if oldest := s.drives.Drives()[0]; !oldest.Retiring() {
				err = errors.Join(err, s.drives.Add(fmt.Sprint("/drive", round)), s.drives.Retire(oldest.Path))
			}
		}
	}
	return err
}

// recordHistory runs clients against a store, on real threads and in real time.
func recordHistory(t *testing.T, clients, calls int) []porcupine.Operation {
	ctx := t.Context()
	s, err := openStack(ctx, drive.Config{FS: simfs.New(), Parity: drive.DefaultParity}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer s.close() //nolint:errcheck // Nothing is read afterwards.
	bucket, err := s.blobs.CreateBucket(ctx, "contended", "owner")
	if err != nil {
		t.Fatal(err)
	}
	var clock atomic.Int64
	var done atomic.Bool
	var upkeep sync.WaitGroup
	upkeep.Go(func() {
		if err := keepUp(ctx, s, &done); err != nil {
			t.Errorf("upkeep: %v", err)
		}
	})
	histories := make([][]porcupine.Operation, clients)
	errs := drive.Each(clients, func(i int) (err error) {
		c := client{store: s.blobs, bucket: bucket, random: rand.New(rand.NewPCG(*firstSeed, uint64(i))), clock: &clock, seen: map[string]string{}}
		for len(c.history) < calls && err == nil {
			err = c.call(ctx)
		}
		histories[i] = c.history
		return err
	})
	done.Store(true)
	upkeep.Wait()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
	return slices.Concat(histories...)
}

func TestConcurrentRequestsAreLinearizable(t *testing.T) {
	history := recordHistory(t, 8, 400)
	if !porcupine.CheckOperations(registers(), history) {
		t.Fatal("no order of the requests explains their answers")
	}
	for _, refused := range []bool{false, true} {
		if !slices.ContainsFunc(history, func(op porcupine.Operation) bool {
			in := op.Input.(request)
			return in.writes && in.conditional && op.Output.(response).refused == refused
		}) {
			t.Errorf("no conditional write has refused=%t, so the history proves little", refused)
		}
	}
}

func TestABadHistoryIsRejected(t *testing.T) {
	put := func(call, end int64, expect, value string, refused bool) porcupine.Operation {
		in := request{writes: true, value: value, conditional: true, expect: expect}
		return porcupine.Operation{Call: call, Return: end, Input: in, Output: response{refused: refused}}
	}
	get := func(call, end int64, value string) porcupine.Operation {
		return porcupine.Operation{Call: call, Return: end, Input: request{}, Output: response{value: value}}
	}
	for _, c := range []struct {
		name    string
		history []porcupine.Operation
		want    bool
	}{
		{"one of two creators wins", []porcupine.Operation{put(1, 4, "", "a", true), put(2, 3, "", "b", false), get(5, 6, "b")}, true},
		{"both creators win", []porcupine.Operation{put(1, 4, "", "a", false), put(2, 3, "", "b", false)}, false},
		{"a stale read", []porcupine.Operation{put(1, 2, "", "a", false), put(3, 4, "a", "b", false), get(5, 6, "a")}, false},
		{"a deleted object returns", []porcupine.Operation{put(1, 2, "", "a", false), put(3, 8, "a", "", false), get(4, 5, ""), get(6, 7, "a")}, false},
		{"a refusal without cause", []porcupine.Operation{put(1, 2, "", "a", true)}, false},
	} {
		if got := porcupine.CheckOperations(registers(), c.history); got != c.want {
			t.Errorf("%s: linearizable is %t", c.name, got)
		}
	}
}
