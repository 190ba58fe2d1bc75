package certs

import (
	"crypto/x509"
	"fmt"
	"net/mail"
	"net/url"
	"strings"

	"github.com/caddyserver/certmagic"
)

// Authority is an ACME server, and who ledge is to it.
type Authority struct {
	directory, email string
	roots            *x509.CertPool // nil for the system's
}

// NewAuthority checks what an operator gave, without calling anyone. There is no
// default directory, so no authority is ever reached by omission.
func NewAuthority(directory, email, rootsFile, domain string) (*Authority, error) {
	u, err := url.Parse(directory)
	if err != nil || u.Scheme != "https" || u.Host == "" {
		return nil, fmt.Errorf("the ACME directory must be an https:// URL, not %.200q", directory)
	}
	if address, err := mail.ParseAddress(email); err != nil || address.Address != email {
		return nil, fmt.Errorf("the ACME account needs an email address such as ops@example.com, not %.200q", email)
	}
	if strings.HasSuffix(u.Hostname(), ".letsencrypt.org") && (!strings.Contains(domain, ".") || !certmagic.SubjectQualifiesForPublicCert(domain)) {
		return nil, fmt.Errorf("the domain must be a public name for Let's Encrypt to certify it, not %q", domain)
	}
	a := &Authority{directory: directory, email: email}
	if rootsFile == "" {
		return a, nil
	}
	roots, err := readPEM(rootsFile)
	if err != nil {
		return nil, fmt.Errorf("load the ACME server's roots: %w", err)
	}
	if a.roots = x509.NewCertPool(); !a.roots.AppendCertsFromPEM(roots) {
		return nil, fmt.Errorf("load the ACME server's roots: %s holds no PEM certificate", rootsFile)
	}
	return a, nil
}
