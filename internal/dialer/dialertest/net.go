// Package dialertest is a network for a dialer to be tested on.
package dialertest

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ledgestore/ledge/internal/dialer"
)

// Net is a resolver and a connector that open no socket.
type Net struct {
	mu      sync.Mutex
	Answers []string // one for each lookup in turn: addresses, with spaces between
	Dialed  []string
	Silent  string         // an address that never accepts
	Serve   func(net.Conn) // or nil
}

// LookupNetIP gives the next of the Answers.
func (n *Net) LookupNetIP(_ context.Context, _, host string) (found []netip.Addr, _ error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.Answers) == 0 {
		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}
	for text := range strings.FieldsSeq(n.Answers[0]) {
		found = append(found, netip.MustParseAddr(text))
	}
	n.Answers = n.Answers[1:]
	return found, nil
}

// DialContext notes the address, and connects to Serve.
func (n *Net) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	n.mu.Lock()
	n.Dialed = append(n.Dialed, address)
	n.mu.Unlock()
	if address == n.Silent {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	ours, theirs := net.Pipe()
	if n.Serve != nil {
		go n.Serve(theirs)
	}
	return ours, nil
}

// Dialer returns one that may also reach the allowed prefixes, with spaces between.
func (n *Net) Dialer(allowed string) *dialer.Dialer {
	var prefixes []netip.Prefix
	for text := range strings.FieldsSeq(allowed) {
		prefixes = append(prefixes, netip.MustParsePrefix(text))
	}
	return dialer.New(prefixes, n, n)
}

// ExpectDials fails the test unless just these addresses were dialed, in order.
func (n *Net) ExpectDials(t *testing.T, want ...string) {
	t.Helper()
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Equal(n.Dialed, want) {
		t.Errorf("dialed %v, want %v", n.Dialed, want)
	}
}
