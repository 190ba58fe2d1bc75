package peer

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"math/big"
	"time"
)

// KeyBytes is the length of a cluster's key.
const KeyBytes = ed25519.SeedSize

const certifiedName = "node.ledge.invalid"

// identity returns the TLS settings of both ends. Every node derives the same
// certificate from key and trusts no other, so a handshake proves to each side
// that the other has the key, and there is nothing to issue or renew.
func identity(key []byte) (*tls.Config, error) {
	private := ed25519.NewKeyFromSeed(key)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1),
		DNSNames:     []string{certifiedName},
		NotBefore:    time.Unix(0, 0), // so that no clock can be wrong enough
		NotAfter:     time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC),
		KeyUsage:     x509.KeyUsageDigitalSignature,
		ExtKeyUsage:  []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(leaf)
	return &tls.Config{
		MinVersion:                  tls.VersionTLS13,
		Certificates:                []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private, Leaf: leaf}},
		ServerName:                  certifiedName,
		RootCAs:                     trusted,
		ClientCAs:                   trusted,
		ClientAuth:                  tls.RequireAndVerifyClientCert,
		NextProtos:                  []string{"h2"},
		SessionTicketsDisabled:      true,
		DynamicRecordSizingDisabled: true,
	}, nil
}
