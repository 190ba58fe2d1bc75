package outbound

import (
	"context"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Secure makes a TLS handshake as a client, and returns the socket that takes
// this one's place. Whatever the outcome, nothing more moves in the clear.
func (s *Socket) Secure(ctx context.Context, h *wire.Handshake) (*Socket, *wire.Session, error) {
	if err := s.supersede(); err != nil {
		return nil, nil, explain(err)
	}
	if _, secure := s.conn.(*tls.Conn); secure {
		return nil, nil, errors.New("the socket already uses TLS")
	}
	config, err := configure(h)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, limits.ConnectTime)
	defer cancel()
	conn := tls.Client(s.conn, config)
	if err := conn.HandshakeContext(ctx); err != nil {
		return nil, nil, fmt.Errorf("%w, in the TLS handshake", explain(err))
	}
	return &Socket{conn: conn}, describe(conn.ConnectionState(), config), nil
}

func configure(h *wire.Handshake) (config *tls.Config, err error) {
	if err := h.Check(); err != nil {
		return nil, err
	}
	config = &tls.Config{ServerName: h.ServerName, InsecureSkipVerify: h.Tolerant} //nolint:gosec // the script's own choice, for its own socket
	if h.Protocols != "" {
		config.NextProtos = strings.Split(h.Protocols, ",")
	}
	if h.Cert != "" || h.Key != "" {
		pair, err := tls.X509KeyPair([]byte(h.Cert), []byte(h.Key))
		if err != nil {
			return nil, fmt.Errorf("the options cert and key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if h.CA != "" {
		config.RootCAs, err = authorities([]byte(strings.TrimPrefix(h.CA, "\ufeff")))
	}
	return config, err
}

func authorities(text []byte) (*x509.CertPool, error) {
	pool, found := x509.NewCertPool(), false
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("the option ca: %w", err)
		}
		if key, ok := certificate.PublicKey.(*rsa.PublicKey); ok && key.N.BitLen() > limits.RSABits {
			return nil, fmt.Errorf("the option ca has an RSA key of more than %d bits", limits.RSABits)
		}
		pool.AddCert(certificate)
		found = true
	}
	if !found {
		return nil, errors.New("the option ca holds no certificate in PEM")
	}
	return pool, nil
}

func describe(state tls.ConnectionState, config *tls.Config) *wire.Session {
	peer := state.PeerCertificates[0] // a client's handshake needs one
	session := &wire.Session{
		Version:     strings.Replace(tls.VersionName(state.Version), " ", "v", 1),
		Cipher:      tls.CipherSuiteName(state.CipherSuite),
		Protocol:    state.NegotiatedProtocol,
		Certificate: peer.Raw,
	}
	if config.InsecureSkipVerify {
		options := x509.VerifyOptions{DNSName: config.ServerName, Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(certificate)
		}
		if _, err := peer.Verify(options); err != nil {
			session.Distrust = fmt.Sprintf("%.500s", explain(err))
		}
	}
	return session
}
