package certs

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	recheckInterval = time.Second
	maxPEMBytes     = 1 << 20 // a system's whole list of roots is a quarter of this
)

// Files is a certificate and its key in PEM files that may be replaced at any time.
//
// Handshakes read the files again, at most once in recheckInterval. Comparing
// contents notices every way of replacing one: in place, by rename, or by
// turning a link somewhere along its path.
type Files struct {
	certFile, keyFile string
	log               *slog.Logger
	current           atomic.Pointer[tls.Certificate]

	checking  sync.Mutex
	checked   time.Time
	complaint string // the last one logged, so that a lasting fault is logged once
}

// OpenFiles loads a pair, which must be valid now.
func OpenFiles(certFile, keyFile string, log *slog.Logger) (*Files, error) {
	if certFile == "" || keyFile == "" {
		return nil, errors.New("TLS needs both a certificate and its key")
	}
	f := &Files{certFile: certFile, keyFile: keyFile, log: log, checked: time.Now()}
	pair, err := f.load()
	if err != nil {
		return nil, err
	}
	if time.Now().After(pair.Leaf.NotAfter) {
		log.Warn("the TLS certificate has expired", "file", certFile, "expired", pair.Leaf.NotAfter)
	}
	f.current.Store(pair)
	return f, nil
}

// Current returns the last good pair. Only one caller at a time waits for the disk.
func (f *Files) Current() *tls.Certificate {
	if f.checking.TryLock() {
		defer f.checking.Unlock()
		if time.Since(f.checked) >= recheckInterval {
			f.reload()
			f.checked = time.Now()
		}
	}
	return f.current.Load()
}

// SelfSigned reports whether clients must be given the certificate in order to trust it.
func (f *Files) SelfSigned() bool {
	c := f.current.Load().Leaf
	return bytes.Equal(c.RawIssuer, c.RawSubject) && c.CheckSignature(c.SignatureAlgorithm, c.RawTBSCertificate, c.Signature) == nil
}

func (f *Files) reload() {
	old := f.current.Load()
	pair, err := f.load()
	if now := time.Now(); err == nil && !validAt(pair.Leaf, now) && validAt(old.Leaf, now) {
		err = fmt.Errorf("%s is valid only from %s to %s", f.certFile, pair.Leaf.NotBefore, pair.Leaf.NotAfter)
	}
	if err != nil {
		if err.Error() != f.complaint {
			f.log.Warn("keeping the previous TLS certificate", "error", err)
		}
		f.complaint = err.Error()
		return
	}
	f.complaint = ""
	f.current.Store(pair)
	if !pair.Leaf.Equal(old.Leaf) {
		f.log.Info("loaded a new TLS certificate", "file", f.certFile, "expires", pair.Leaf.NotAfter)
	}
}

func validAt(c *x509.Certificate, t time.Time) bool {
	return !t.Before(c.NotBefore) && !t.After(c.NotAfter)
}

func (f *Files) load() (*tls.Certificate, error) {
	chain, err := readPEM(f.certFile)
	if err != nil {
		return nil, fmt.Errorf("load the TLS certificate: %w", err)
	}
	key, err := readPEM(f.keyFile)
	if err != nil {
		return nil, fmt.Errorf("load the TLS certificate's key: %w", err)
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, fmt.Errorf("load the TLS certificate %s and its key %s: %w", f.certFile, f.keyFile, err)
	}
	return &pair, nil
}

func readPEM(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxPEMBytes+1))
	if len(text) > maxPEMBytes {
		return nil, fmt.Errorf("%s is over %d MiB, too large for a PEM file", path, maxPEMBytes>>20)
	}
	return bytes.TrimPrefix(text, []byte("\ufeff")), err
}
