// Package certs chooses the certificate for each TLS handshake: from files that
// may change, from an ACME authority, or the one that local commands pin.
package certs

import (
	"crypto/tls"
	"errors"

	"github.com/mholt/acmez/v3"

	"github.com/ledgestore/ledge/internal/adminapi"
)

const http1 = "http/1.1"

// Sources are where a server's certificates come from. Files win for the names
// that they cover, so that a wildcard there saves an order for each bucket.
type Sources struct {
	Files *Files // either may be nil, but not both
	ACME  *ACME
	Local *tls.Certificate // from NewLocal
}

// Public returns the configuration of the port that visitors and the authority reach.
func (s Sources) Public() *tls.Config {
	if s.ACME == nil {
		return serving(s.choose, http1)
	}
	return serving(s.choose, http1, acmez.ACMETLS1Protocol)
}

// Admin returns the configuration of the admin port. A client on this machine
// gets through whatever state the authority is in.
func (s Sources) Admin() *tls.Config {
	return serving(func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		if hello.ServerName == adminapi.LocalName || hello.ServerName == "" && s.Files == nil {
			return s.Local, nil
		}
		certificate, err := s.choose(hello)
		if errors.Is(err, errForeign) {
			return s.Local, nil
		}
		return certificate, err
	}, http1)
}

func (s Sources) choose(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if s.Files == nil {
		return s.ACME.certificate(hello)
	}
	own := s.Files.Current()
	if s.ACME == nil || hello.ServerName == "" || own.Leaf.VerifyHostname(hello.ServerName) == nil {
		return own, nil
	}
	issued, err := s.ACME.certificate(hello)
	if errors.Is(err, errForeign) {
		return own, nil
	}
	return issued, err
}

func serving(choose func(*tls.ClientHelloInfo) (*tls.Certificate, error), protocols ...string) *tls.Config {
	return &tls.Config{GetCertificate: choose, MinVersion: tls.VersionTLS12, NextProtos: protocols}
}
