package workload

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ledgestore/ledge/bench/internal/wire"
)

const (
	distinctRanges = 8192
	distinctPages  = 32
)

// planGets reads the preloaded objects over and over, in a new order each round.
func planGets(ctx context.Context, t *trial) (plan, error) {
	order := rand.Perm(t.preloaded)
	requests, err := signEach(t.preloaded, func(i int) (wire.Request, error) { return t.get(ctx, order[i]) })
	return plan{requests: requests, replay: true}, err
}

// planColdGets reads no object twice.
func planColdGets(ctx context.Context, t *trial) (plan, error) {
	if t.target.Daemon == nil {
		return plan{}, errors.New("only a server that the benchmark started can be made cold")
	}
	p, err := planGets(ctx, t)
	return plan{requests: p.requests}, errors.Join(err, t.target.Evict())
}

func planHeads(ctx context.Context, t *trial) (plan, error) {
	requests, err := signEach(t.preloaded, func(n int) (wire.Request, error) { return t.signer.Head(ctx, t.path(n), t.objectBytes) })
	return plan{requests: requests, replay: true}, err
}

// planRanges reads from any offset, so that no server's blocks are favoured.
func planRanges(ctx context.Context, t *trial) (plan, error) {
	requests, err := signEach(distinctRanges, func(i int) (wire.Request, error) {
		n, from := i%t.preloaded, rand.N(t.objectBytes-t.MovedBytes)
		return t.signer.Range(ctx, t.path(n), from, t.objects.content(n)[from:][:t.MovedBytes])
	})
	return plan{requests: requests, replay: true}, err
}

// planLists asks for full pages from all over the bucket. Each is checked key by
// key beforehand, and by its length when timed, since a token in it may vary.
func planLists(ctx context.Context, t *trial) (plan, error) {
	keys := make([]string, t.preloaded)
	for n := range keys {
		keys[n] = t.objects.key(n)
	}
	slices.Sort(keys)
	conn, err := wire.Dial(ctx, t.target.URL, time.Now().Add(stallTimeout))
	if err != nil {
		return plan{}, err
	}
	defer conn.Close()

	requests, err := signEach(distinctPages, func(i int) (wire.Request, error) {
		after := i * (len(keys) - pageEntries - 1) / distinctPages
		request, err := t.signer.List(ctx, t.bucket.Path("")+"?list-type=2&start-after="+keys[after])
		if err != nil {
			return request, err
		}
		body, err := conn.Fetch(&request)
		if err != nil {
			return request, err
		}
		var page struct {
			Keys []string `xml:"Contents>Key"`
		}
		if err := xml.Unmarshal(body, &page); err != nil || !slices.Equal(page.Keys, keys[after+1:][:pageEntries]) {
			return request, errors.Join(err, fmt.Errorf("%s: the page has the wrong keys", &request))
		}
		return request.Wanting(wire.SizeOf(len(body))), nil
	})
	return plan{requests: requests, replay: true}, err
}
