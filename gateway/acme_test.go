package gateway

import (
	"bytes"
	"sync"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

const ninetyDays = 90 * 24 * time.Hour

func TestACMECertifiesOnlyWhatIsServedAndOnlyOnce(t *testing.T) {
	t.Parallel()
	config := testConfig(t)
	ca := newAuthority(t, &config)
	r := start(t, config)
	must(r.admin.Buckets(t.Context())) // while the authority does not answer
	ca.open(r.Info.Endpoint, r.Info.Endpoint, ninetyDays)
	must(shake(r.Info.AdminURL, "example.test", ca.roots))

	must(r.stack.blobs.CreateBucket(t.Context(), "site", "root"))
	must(r.admin.Deploy(t.Context(), "api", module(t, `return new Response("")`)))
	must(r.admin.AssignDomain(t.Context(), "www.custom.test", adminapi.Destination{Bucket: "site"}))
	must(r.admin.AddRoute(t.Context(), adminapi.Route{Pattern: "routed.test/v1/*", Script: "api"}))
	must(r.admin.AddRoute(t.Context(), adminapi.Route{Pattern: "*.wild.test/*", Script: "api"}))
	served := []string{"example.test", "site.example.test", "site.web.example.test", "api.fn.example.test", "www.custom.test", "routed.test"}
	visit := func() {
		var visitors sync.WaitGroup
		for i := range 3 * len(served) {
			visitors.Go(func() {
				if _, err := shake(r.Info.Endpoint, served[i/3], ca.roots); err != nil {
					t.Errorf("%s: %v", served[i/3], err)
				}
			})
		}
		visitors.Wait()
	}
	visit()
	for _, name := range []string{"other.test", "absent.example.test", "absent.web.example.test", "absent.fn.example.test", "a.wild.test"} {
		if _, err := shake(r.Info.Endpoint, name, ca.roots); err == nil {
			t.Errorf("%s has a certificate", name)
		}
	}

	r.stop()
	r = start(t, config)
	visit()
	if got := ca.orders.Load(); got != int64(len(served)) {
		t.Errorf("%d orders for %d names", got, len(served))
	}
	records := 0
	err := r.stack.meta.Each(t.Context(), keyspace.Certificate, func(e kvstore.Entry) error {
		if records++; bytes.Contains(e.Value, []byte("PRIVATE KEY")) {
			t.Errorf("%s is not sealed", e.Key)
		}
		return nil
	})
	if err != nil || records < len(served) {
		t.Errorf("found %d records: %v", records, err)
	}
}

func TestACMERenewsThroughThePlainPort(t *testing.T) {
	t.Parallel()
	config := testConfig(t)
	config.Domain = "renewed.test"
	config.HTTPListen = "127.0.0.1:0"
	ca := newAuthority(t, &config)
	r := start(t, config)
	ca.open(r.Info.HTTPURL, r.Info.AdminURL, 10*time.Minute) // TLS-ALPN cannot pass there, and renewal is due at once
	first := must(shake(r.Info.Endpoint, "renewed.test", ca.roots))
	pollUntil(t, "a renewal", func() bool { return !must(shake(r.Info.Endpoint, "renewed.test", ca.roots)).Equal(first) })
}

func TestACMELeavesNamesToTheFilesAndRestsOneThatFails(t *testing.T) {
	t.Parallel()
	config := testConfig(t)
	config.Domain = "mixed.test"
	ca, log := newAuthority(t, &config), keepLog(&config)
	own := useCertificate(t, &config, "mixed.test", "*.mixed.test")
	r := start(t, config)
	ca.open(r.Info.Endpoint, r.Info.Endpoint, ninetyDays)
	must(r.stack.blobs.CreateBucket(t.Context(), "unlisted", "root"))
	must(shake(r.Info.Endpoint, "unlisted.mixed.test", own))
	for range 3 {
		if _, err := shake(r.Info.Endpoint, "unlisted.web.mixed.test", ca.roots); err == nil {
			t.Fatal("a name without an address has a certificate")
		}
	}
	if orders, warnings := ca.orders.Load(), log.count("cannot obtain a TLS certificate"); orders != 1 || warnings != 1 {
		t.Errorf("%d orders and %d warnings, want one of each", orders, warnings)
	}
}
