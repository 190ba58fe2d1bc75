package gateway

import (
	"context"
	"crypto/x509"
	"errors"
	"path/filepath"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/gateway/internal/certs"
	"github.com/ledgestore/ledge/gateway/internal/domains"
	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/internal/invoke"
)

// security is a server's TLS.
type security struct {
	certs.Sources
	authority *certs.Authority  // nil without automatic certificates
	names     *x509.Certificate // stands for every name that is known at start
	caBundle  string            // the certificate's file, if clients must be told to trust it
}

// loadSecurity checks all that needs no store. It returns nil for plain HTTP.
func loadSecurity(c Config, domain hosts.Domain) (_ *security, err error) {
	files, automatic := c.TLSCert != "" || c.TLSKey != "", c.ACMEEmail != "" || c.ACMEDirectory != "" || c.ACMERoots != ""
	if !files && !automatic {
		if c.HTTPListen != "" {
			return nil, errors.New("the HTTP port redirects to HTTPS, so it needs a TLS certificate or ACME")
		}
		return nil, nil
	}
	s := &security{names: &x509.Certificate{}}
	if automatic {
		if s.authority, err = certs.NewAuthority(c.ACMEDirectory, c.ACMEEmail, c.ACMERoots, string(domain)); err != nil {
			return nil, err
		}
		s.names.DNSNames = []string{string(domain)}
	}
	if files {
		if err := s.loadFiles(c); err != nil {
			return nil, err
		}
	}
	s.Local, err = certs.NewLocal()
	return s, err
}

func (s *security) loadFiles(c Config) (err error) {
	if s.Files, err = certs.OpenFiles(c.TLSCert, c.TLSKey, c.Log); err != nil {
		return err
	}
	leaf := s.Files.Current().Leaf
	s.names.DNSNames, s.names.IPAddresses = append(s.names.DNSNames, leaf.DNSNames...), leaf.IPAddresses
	if s.Files.SelfSigned() {
		s.caBundle, err = filepath.Abs(c.TLSCert)
	}
	return err
}

// automate starts automatic certificates, if they were asked for. The ports are
// bound, so a challenge that comes before they are served waits.
func (p *ports) automate(s *stack, c Config) {
	if p.tls == nil || p.tls.authority == nil {
		return
	}
	domain := string(p.public.Domain)
	p.tls.ACME = certs.NewACME(certs.ACMEConfig{
		Authority: p.tls.authority, Domain: domain, Serves: s.serves,
		Public: p.public.Bound, HTTPPort: int(p.http.Bound.Port()),
		Meta: s.meta, Secrets: s.secrets, Log: c.Log,
	})
	s.closers = append(s.closers, p.tls.ACME.Close)
	if p.tls.Files == nil || p.tls.Files.Current().Leaf.VerifyHostname(domain) != nil {
		p.tls.ACME.Prepare(domain)
	}
}

// serves reports whether a host name stands for something that exists, so that
// a stranger cannot make the server order certificates for any name at all.
func (s *stack) serves(ctx context.Context, host string) (_ bool, err error) {
	domain := s.public.Domain
	switch kind, name := domain.Route(host); {
	case host == string(domain):
		return true, nil
	case kind == hosts.Script:
		if _, err = s.scripts.Get(ctx, name); err == nil {
			return s.routes.HasOwnHost(ctx, name)
		}
	case name != "":
		_, err = s.blobs.Bucket(ctx, name)
	default:
		if routed, err := s.routes.Names(ctx, host); routed || err != nil {
			return routed, err
		}
		_, err = s.domains.Resolve(ctx, host)
	}
	if errors.Is(err, invoke.ErrNoScript) || errors.Is(err, blobstore.ErrNoBucket) || errors.Is(err, domains.ErrNoDomain) {
		return false, nil
	}
	return err == nil, err
}
