// Package signin checks the keys that come to the admin port, and slows down
// whoever guesses at them.
//
// Failures count against a client's address and the access key together, so a
// stranger elsewhere, or one behind the same proxy with another key, locks nobody
// out. Once a pair has used up its failures even the right secret is refused,
// or the answer would still tell a guesser when it had won.
package signin

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"github.com/ledgestore/ledge/internal/access"
)

const (
	maxFailures  = 10              // in a row, before any wait
	forgiveEvery = 6 * time.Second // one failure
	maxSuspects  = 1 << 16         // about 15 MB
	siteBits     = 64              // one IPv6 client has a whole network of addresses
)

// LimitError means that a client has failed too often, and must wait.
type LimitError struct{ seconds int }

func (e *LimitError) Error() string {
	return fmt.Sprintf("too many failed sign-ins from this address: try again in %d s", e.seconds)
}

// RetryAfter returns the wait as the header of that name has it.
func (e *LimitError) RetryAfter() string { return strconv.Itoa(e.seconds) }

// suspect is what failures count against. All keys that do not exist are one, "",
// so that making up names gains no tries and takes no room.
type suspect struct {
	address   netip.Addr
	accessKey string
}

// Guard authenticates the callers of both APIs, which so share one allowance.
type Guard struct {
	keys *access.Keys

	mu       sync.Mutex
	forgiven map[suspect]time.Time // when the last of its failures will be
}

// New returns a guard of keys.
func New(keys *access.Keys) *Guard {
	return &Guard{keys: keys, forgiven: map[suspect]time.Time{}}
}

// Authenticate returns the caller who holds a key. It fails with
// access.ErrDenied or a *LimitError.
func (g *Guard) Authenticate(ctx context.Context, client netip.Addr, accessKey, secretKey string) (access.Caller, error) {
	known, err := g.keys.Lookup(ctx, accessKey)
	if err != nil && !errors.Is(err, access.ErrNoKey) {
		return access.Caller{}, err
	}
	caller, err := g.keys.Authenticate(ctx, accessKey, secretKey)
	if limit := g.judge(suspect{siteOf(client), known.AccessKey}, errors.Is(err, access.ErrDenied), time.Now()); limit != nil {
		return access.Caller{}, limit
	}
	return caller, err
}

// judge decides and counts in one step, so that guesses sent together gain nothing.
func (g *Guard) judge(who suspect, failed bool, now time.Time) *LimitError {
	g.mu.Lock()
	defer g.mu.Unlock()
	forgiven, known := g.forgiven[who]
	if forgiven.Before(now) {
		forgiven = now
	}
	if wait := forgiven.Sub(now) - (maxFailures-1)*forgiveEvery; wait > 0 {
		return &LimitError{seconds: int((wait + time.Second - 1) / time.Second)}
	}
	if failed {
		if !known && len(g.forgiven) >= maxSuspects {
			g.forgetOne()
		}
		g.forgiven[who] = forgiven.Add(forgiveEvery)
	}
	return nil
}

// forgetOne drops the least suspect of a few. Refusing newcomers instead would
// let anyone with many addresses lock everybody out.
func (g *Guard) forgetOne() {
	const sample = 8
	var least suspect
	seen := 0
	for who, forgiven := range g.forgiven {
		if seen == 0 || forgiven.Before(g.forgiven[least]) {
			least = who
		}
		if seen++; seen == sample {
			break
		}
	}
	delete(g.forgiven, least)
}

func siteOf(client netip.Addr) netip.Addr {
	if client = client.Unmap(); client.Is6() {
		return netip.PrefixFrom(client, siteBits).Masked().Addr()
	}
	return client
}
