package certs

import (
	"context"
	"crypto/x509"
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/caddyserver/certmagic"
)

const (
	orderTimeout = 90 * time.Second
	retryAfter   = 15 * time.Minute // Let's Encrypt allows a name five failures an hour
)

// issuer makes an order one bounded attempt, and rests a name whose order
// failed. Otherwise every visitor to a misconfigured name would hang through
// certmagic's retries, and spend the account's allowance of failures.
type issuer struct {
	*certmagic.ACMEIssuer
	life context.Context
	log  *slog.Logger

	mu     sync.Mutex
	failed map[string]time.Time // by name; only names that are served get here
}

func newIssuer(life context.Context, acme *certmagic.ACMEIssuer, log *slog.Logger) *issuer {
	return &issuer{ACMEIssuer: acme, life: life, log: log, failed: map[string]time.Time{}}
}

// Issue orders a certificate.
func (i *issuer) Issue(ctx context.Context, request *x509.CertificateRequest) (*certmagic.IssuedCertificate, error) {
	name := strings.Join(request.DNSNames, ",")
	if i.resting(name) {
		return nil, certmagic.ErrNoRetry{Err: fmt.Errorf("an order for %s failed less than %s ago", name, retryAfter)}
	}
	order, cancel := i.bound(ctx)
	defer cancel()
	issued, err := i.ACMEIssuer.Issue(order, request)
	if err == nil {
		i.log.Info("obtained a TLS certificate", "name", name)
		return issued, nil
	}
	if i.life.Err() == nil {
		i.log.Warn("cannot obtain a TLS certificate", "name", name, "retry_after", retryAfter, "error", err)
		i.mu.Lock()
		i.failed[name] = time.Now()
		i.mu.Unlock()
	}
	return nil, certmagic.ErrNoRetry{Err: err}
}

func (i *issuer) resting(name string) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	maps.DeleteFunc(i.failed, func(_ string, at time.Time) bool { return time.Since(at) >= retryAfter })
	_, ok := i.failed[name]
	return ok
}

// bound returns a context that ends with the server or after orderTimeout, and
// not with the client that happened to ask first.
func (i *issuer) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), orderTimeout)
	unhook := context.AfterFunc(i.life, cancel)
	return ctx, func() {
		unhook()
		cancel()
	}
}
