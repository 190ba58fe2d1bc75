package gateway

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// selfSigned returns a certificate and its key in PEM.
func selfSigned(expires time.Time, names ...string) (certificate, key []byte) {
	private := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{DNSNames: names, NotAfter: expires}
	der := must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private))
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))})
}

func writePEM(t *testing.T, path string, text []byte) {
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
}

// useCertificate gives config a new pair of files, and returns the roots that trust it.
func useCertificate(t *testing.T, config *Config, names ...string) *x509.CertPool {
	if config.TLSCert == "" {
		dir := t.TempDir()
		config.TLSCert, config.TLSKey = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	}
	certificate, key := selfSigned(time.Now().Add(time.Hour), names...)
	writePEM(t, config.TLSCert, append([]byte("\ufeff"), bytes.ReplaceAll(certificate, []byte("\n"), []byte("\r\n"))...))
	writePEM(t, config.TLSKey, key)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	return roots
}

// shake verifies the certificate that a port on loopback presents for a name.
func shake(address, name string, roots *x509.CertPool) (*x509.Certificate, error) {
	c, err := tls.Dial("tcp", "127.0.0.1:"+must(url.Parse(address)).Port(), &tls.Config{ServerName: name, RootCAs: roots, MinVersion: tls.VersionTLS12})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return c.ConnectionState().PeerCertificates[0], nil
}

// logbook is a log that a test can search while it is written.
type logbook struct {
	mu   sync.Mutex
	text strings.Builder
}

func keepLog(config *Config) *logbook {
	l := &logbook{}
	config.Log = slog.New(slog.NewTextHandler(l, nil))
	return l
}

func (l *logbook) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logbook) count(part string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Count(l.text.String(), part)
}

func TestCertificateFilesAreReloadedUnlessBad(t *testing.T) {
	t.Parallel()
	config := testConfig(t)
	first, log := useCertificate(t, &config, "example.test"), keepLog(&config)
	r := start(t, config)
	keepsFirst := func(complaint string) {
		pollUntil(t, complaint, func() bool {
			must(shake(r.Info.Endpoint, "example.test", first))
			return log.count(complaint) > 0
		})
	}
	expired, key := selfSigned(time.Now().Add(-time.Hour), "example.test")
	writePEM(t, config.TLSCert, expired)
	keepsFirst("private key does not match")
	writePEM(t, config.TLSKey, key)
	keepsFirst("is valid only from")

	second := useCertificate(t, &config, "example.test")
	pollUntil(t, "the new certificate is served", func() bool {
		_, err := shake(r.Info.Endpoint, "example.test", second)
		return err == nil
	})
	must(shake(r.Info.AdminURL, "example.test", second))
	must(r.admin.Buckets(t.Context())) // with the pin from before
}

func TestPlainPortRedirectsReadsAndRefusesWrites(t *testing.T) {
	t.Parallel()
	config := testConfig(t)
	config.HTTPListen = "127.0.0.1:0"
	useCertificate(t, &config, "example.test")
	r := start(t, config)
	request := must(http.NewRequest("GET", r.Info.HTTPURL+"//a%2Fb?q=1", nil))
	request.Host = "site.web.example.test:80"
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	want := strings.Replace(r.Info.SiteURL, "BUCKET", "site", 1) + "/a%2Fb?q=1"
	if got := response.Header.Get("Location"); response.StatusCode != http.StatusPermanentRedirect || got != want {
		t.Errorf("got %d to %s, want a redirect to %s", response.StatusCode, got, want)
	}
	r.expect(must(http.NewRequest("PUT", r.Info.HTTPURL+"/b/k", nil)), 400, "https://")
}

func TestShutdownCanBeRepeated(t *testing.T) {
	t.Parallel()
	config := Config{DataDir: t.TempDir()}
	r := start(t, config)
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(r.stop)
	}
	callers.Wait()

	again := start(t, config) // the drives are free, and a late call leaves their new user alone
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := r.Shutdown(ended); err != nil {
		t.Error(err)
	}
	must(again.admin.Buckets(t.Context()))
}
