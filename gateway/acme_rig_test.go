package gateway

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"
	"github.com/miekg/dns"
)

// authority is Pebble, Let's Encrypt's test server, in this process. It really
// validates, with a DNS of its own in which every name is this machine.
type authority struct {
	t      *testing.T
	roots  *x509.CertPool // of what it issues
	orders atomic.Int64

	ready   chan struct{}
	handler http.Handler
}

// newAuthority points config at an authority, whose calls wait until it opens.
// certmagic tracks orders by name for the whole process, so no two tests share a domain.
func newAuthority(t *testing.T, config *Config) *authority {
	a := &authority{t: t, roots: x509.NewCertPool(), ready: make(chan struct{})}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-a.ready:
		case <-r.Context().Done():
			return
		}
		if r.URL.Path == "/order-plz" {
			a.orders.Add(1)
		}
		a.handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	config.ACMEDirectory, config.ACMEEmail = server.URL+wfe.DirectoryPath, "ops@example.test"
	config.ACMERoots = filepath.Join(t.TempDir(), "roots.pem")
	writePEM(t, config.ACMERoots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	return a
}

// open starts to issue, taking the ports of two URLs for 80 and 443.
func (a *authority) open(plainURL, secureURL string, validity time.Duration) {
	portOf := func(address string) int { return must(strconv.Atoi(must(url.Parse(address)).Port())) }
	quiet, store := log.New(io.Discard, "", 0), db.NewMemoryStore()
	signer := ca.New(quiet, store, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {ValidityPeriod: uint64(validity.Seconds())}})
	validator := va.New(quiet, portOf(plainURL), portOf(secureURL), false, a.serveDNS(), store)
	front := wfe.New(quiet, store, validator, signer, []string{"authority.test"}, false, false, 0, 0)
	a.roots.AddCert(signer.GetRootCert(0).Cert)
	a.handler = front.Handler()
	close(a.ready)
}

// serveDNS gives every name a loopback address, but for those that start with "unlisted".
func (a *authority) serveDNS() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	a.t.Cleanup(func() { listener.Close() })
	server := &dns.Server{Listener: listener, Handler: dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		reply := new(dns.Msg).SetReply(query)
		if q := query.Question[0]; q.Qtype == dns.TypeA && !strings.HasPrefix(q.Name, "unlisted") {
			reply.Answer = []dns.RR{must(dns.NewRR(q.Name + " A 127.0.0.1"))}
		}
		_ = w.WriteMsg(reply)
	})}
	go func() { _ = server.ActivateAndServe() }()
	return listener.Addr().String()
}
