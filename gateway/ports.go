package gateway

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"strings"

	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/gateway/internal/proxy"
)

// ports is a server's listeners, bound but not yet served.
type ports struct {
	public, admin port
	proxies       proxy.Trusted
	proxyHeader   string           // that only proxies may send
	certificate   *tls.Certificate // nil for plain HTTP
	caBundle      string           // the certificate's file, if clients must be told to trust it
}

type port struct {
	hosts.Address
	listener *net.TCPListener
}

func listen(config Config) (*ports, error) {
	domain, err := hosts.ParseDomain(config.Domain)
	if err != nil {
		return nil, err
	}
	p := &ports{proxyHeader: strings.ToLower(config.CountryHeader)}
	if p.proxies, err = proxy.Parse(config.TrustedProxies); err != nil {
		return nil, err
	}
	if config.TLSCert != "" || config.TLSKey != "" {
		if err := p.loadCertificate(config.TLSCert, config.TLSKey); err != nil {
			return nil, err
		}
	}
	if p.public, err = p.bind(config.Listen, domain); err != nil {
		return nil, fmt.Errorf("open the S3 port: %w", err)
	}
	if p.admin, err = p.bind(config.AdminListen, domain); err != nil {
		return nil, errors.Join(fmt.Errorf("open the admin port: %w", err), p.public.listener.Close())
	}
	return p, nil
}

func (p *ports) loadCertificate(certFile, keyFile string) error {
	if certFile == "" || keyFile == "" {
		return errors.New("TLS needs both a certificate and its key")
	}
	certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return fmt.Errorf("load the TLS certificate %s and its key %s: %w", certFile, keyFile, err)
	}
	p.certificate = &certificate
	if selfSigned(certificate.Leaf) {
		p.caBundle, err = filepath.Abs(certFile)
	}
	return err
}

func selfSigned(c *x509.Certificate) bool {
	return bytes.Equal(c.RawIssuer, c.RawSubject) && c.CheckSignature(c.SignatureAlgorithm, c.RawTBSCertificate, c.Signature) == nil
}

func (p *ports) bind(address string, domain hosts.Domain) (port, error) {
	listener, err := edge.Listen(address)
	if err != nil {
		return port{}, err
	}
	bound, _ := listener.Addr().(*net.TCPAddr)
	result := port{Address: hosts.Address{Bound: bound.AddrPort(), Domain: domain}, listener: listener}
	if p.certificate != nil {
		result.Certificate = p.certificate.Leaf
	}
	return result, nil
}

func (p *ports) serve(on port, handler edge.Handler, log *slog.Logger) *edge.Server {
	if p.certificate == nil && !on.Bound.Addr().IsLoopback() {
		log.Warn("listening beyond this machine without TLS", "address", on.Bound.String())
	}
	return edge.Serve(on.listener, edge.Config{Handler: handler, Certificate: p.certificate, Proxies: p.proxies, ProxyHeader: p.proxyHeader, Log: log})
}

func (p *ports) close() error {
	return errors.Join(p.public.listener.Close(), p.admin.listener.Close())
}
