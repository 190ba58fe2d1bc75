package certs

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/caddyserver/certmagic"

	"github.com/ledgestore/ledge/kvstore"
)

const (
	orderTimeout = 90 * time.Second
	retryAfter   = 15 * time.Minute // Let's Encrypt allows a name five failures an hour

	// A name rests while a lease on it runs out, so it does on every node.
	restPrefix = "acme/rest/"
)

// issuer makes an order one bounded attempt, and rests a name whose order
// failed. Otherwise every visitor to a misconfigured name would hang through
// certmagic's retries, and spend the account's allowance of failures.
type issuer struct {
	*certmagic.ACMEIssuer
	life context.Context
	meta *kvstore.Store
	log  *slog.Logger
}

// Issue orders a certificate.
func (i *issuer) Issue(ctx context.Context, request *x509.CertificateRequest) (*certmagic.IssuedCertificate, error) {
	name := strings.Join(request.DNSNames, ",")
	if err := i.checkRested(ctx, name); err != nil {
		return nil, certmagic.ErrNoRetry{Err: err}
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
		_, restErr := i.meta.Acquire(i.life, restPrefix+name, retryAfter)
		err = errors.Join(err, restErr)
	}
	return nil, certmagic.ErrNoRetry{Err: err}
}

func (i *issuer) checkRested(ctx context.Context, name string) error {
	probe, err := i.meta.Acquire(ctx, restPrefix+name, time.Second)
	if errors.Is(err, kvstore.ErrLeaseHeld) {
		return fmt.Errorf("an order for %s failed less than %s ago", name, retryAfter)
	} else if err != nil {
		return err
	}
	return i.meta.Release(ctx, probe)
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
