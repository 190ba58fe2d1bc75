package certs

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"sync"

	"github.com/caddyserver/certmagic"
	"go.uber.org/zap"

	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/kvstore"
)

const maxCached = 10_000 // certificates in memory; the others are read from the store

var errForeign = errors.New("this server has nothing under that name")

// ACMEConfig says where certificates come from, for which names, and where they are kept.
type ACMEConfig struct {
	Authority *Authority
	Domain    string // for clients that send no name

	// Serves reports whether a name may have a certificate. Anyone can ask for any name.
	Serves func(ctx context.Context, name string) (bool, error)

	Public   netip.AddrPort // the listener that uses Sources.Public
	HTTPPort int            // of the one that uses AnswerChallenge; zero if there is none

	Meta    *kvstore.Store
	Secrets *secret.Box
	Log     *slog.Logger
}

// ACME obtains a name's certificate at its first handshake, and renews it in the
// background of a later one. Servers that share a store share the certificates,
// order each once, and answer each other's challenges.
type ACME struct {
	magic   *certmagic.Config
	cache   *certmagic.Cache
	issuer  *issuer
	stop    context.CancelFunc
	running sync.WaitGroup
}

// NewACME calls nobody until Prepare or a handshake.
func NewACME(c ACMEConfig) *ACME {
	a := &ACME{}
	quiet := zap.NewNop() // issuer and storage log what an operator needs
	a.cache = certmagic.NewCache(certmagic.CacheOptions{
		GetConfigForCert: func(certmagic.Certificate) (*certmagic.Config, error) { return a.magic, nil },
		Capacity:         maxCached,
		Logger:           quiet,
	})
	a.magic = certmagic.New(a.cache, certmagic.Config{
		OnDemand:          &certmagic.OnDemandConfig{DecisionFunc: c.decide},
		DefaultServerName: c.Domain,
		Storage:           newStorage(c.Meta, c.Secrets, c.Log),
		// A renewal stores the key and then the certificate. With a new key, a
		// crash between the two would leave a pair that does not match.
		ReusePrivateKeys: true,
		OCSP:             certmagic.OCSPConfig{DisableStapling: true}, // the authority is the only host called
		Logger:           quiet,
	})
	template := certmagic.ACMEIssuer{
		CA: c.Authority.directory, Email: c.Authority.email, TrustedRoots: c.Authority.roots, Agreed: true,
		// Finding these ports taken, certmagic leaves the challenges to our listeners.
		AltTLSALPNPort: int(c.Public.Port()), AltHTTPPort: c.HTTPPort, DisableHTTPChallenge: c.HTTPPort == 0,
		Logger: quiet,
	}
	if ip := c.Public.Addr().Unmap(); !ip.IsUnspecified() {
		template.ListenHost = ip.String()
	}
	var life context.Context
	life, a.stop = context.WithCancel(context.Background())
	a.issuer = &issuer{ACMEIssuer: certmagic.NewACMEIssuer(a.magic, template), life: life, meta: c.Meta, log: c.Log}
	a.magic.Issuers = []certmagic.Issuer{a.issuer}
	return a
}

func (c ACMEConfig) decide(ctx context.Context, name string) error {
	served, err := c.Serves(ctx, name)
	if err == nil && !served {
		return errForeign
	}
	return err
}

// Prepare orders a certificate in the background unless it is stored, so that a
// mistake in DNS shows in the log before any client meets it.
func (a *ACME) Prepare(name string) {
	a.running.Go(func() { _ = a.magic.ObtainCertAsync(a.issuer.life, name) }) // logged, and tried again by a handshake
}

// AnswerChallenge answers a request if it is a pending HTTP-01 challenge.
func (a *ACME) AnswerChallenge(w http.ResponseWriter, r *http.Request) bool {
	return a.issuer.HandleHTTPChallenge(w, r)
}

func (a *ACME) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	ctx, cancel := a.issuer.bound(hello.Context())
	defer cancel()
	return a.magic.GetCertificateWithContext(ctx, hello)
}

// Close abandons the orders in flight.
func (a *ACME) Close() error {
	a.stop()
	a.running.Wait()
	a.cache.Stop()
	return nil
}
