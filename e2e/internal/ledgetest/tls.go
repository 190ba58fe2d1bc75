package ledgetest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"time"
)

// useTLS gives the server a self-signed certificate, and has its clients trust it.
func (s *Server) useTLS() {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Must(s.t, err)
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "ledge test"},
		DNSNames:              []string{"localhost", "*.localhost", "*.web.localhost", "*.fn.localhost"},
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().Add(24 * time.Hour),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	Must(s.t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	Must(s.t, err)

	certPath, keyPath := s.tlsFiles()
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})
	Must(s.t, os.WriteFile(certPath, certPEM, 0o600))
	Must(s.t, os.WriteFile(keyPath, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600))

	s.roots = x509.NewCertPool()
	s.roots.AppendCertsFromPEM(certPEM)
	s.flags = append(s.flags, "--tls-cert", certPath, "--tls-key", keyPath)
	s.env = append(s.env, "AWS_CA_BUNDLE="+certPath, "CURL_CA_BUNDLE="+certPath)
}

func (s *Server) tlsFiles() (cert, key string) {
	return filepath.Join(s.home, "cert.pem"), filepath.Join(s.home, "key.pem")
}

// TrustItself is a step for New over https. It has the server's scripts trust
// its certificate, which is in the files returned, so that a peer can use it too.
func (s *Server) TrustItself() (cert, key string) {
	cert, key = s.tlsFiles()
	s.env = append(s.env, "SSL_CERT_FILE="+cert)
	return cert, key
}
