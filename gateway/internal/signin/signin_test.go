package signin

import (
	"net/netip"
	"strconv"
	"testing"
	"time"
)

func TestFailuresAreForgivenOneAtATime(t *testing.T) {
	g, now := New(nil), time.Now()
	at := func(address, key string) suspect { return suspect{siteOf(netip.MustParseAddr(address)), key} }
	who := at("2001:db8::1", "ann")
	for i := range maxFailures {
		if limit := g.judge(who, true, now); limit != nil {
			t.Fatalf("failure %d: %v", i, limit)
		}
	}
	if limit := g.judge(at("2001:db8::2", "ann"), false, now); limit == nil || limit.RetryAfter() != "6" {
		t.Errorf("the right secret from the same network: %v", limit)
	}
	for _, other := range []suspect{at("2001:db8:0:1::1", "ann"), at("2001:db8::1", "bob")} {
		if limit := g.judge(other, false, now); limit != nil {
			t.Errorf("%v is locked out too", other)
		}
	}
	now = now.Add(forgiveEvery)
	if g.judge(who, false, now) != nil || g.judge(who, true, now) != nil || g.judge(who, true, now) == nil {
		t.Error("one wait must allow the right secret, and just one more guess")
	}
}

func TestSuspectsAreBounded(t *testing.T) {
	g, now := New(nil), time.Now()
	for i := range maxSuspects + 100 {
		_ = g.judge(suspect{accessKey: strconv.Itoa(i)}, true, now)
	}
	if len(g.forgiven) != maxSuspects {
		t.Errorf("%d are remembered", len(g.forgiven))
	}
}
