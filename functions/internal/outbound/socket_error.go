package outbound

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"

	"github.com/ledgestore/ledge/internal/dialer"
)

// explain begins a socket's error with Node.js's name for it, and drops the
// addresses that Go adds, since one is the server's own.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Addr != nil {
		err = op.Err
	}
	if code := codeOf(err); code != "" {
		return fmt.Errorf("%s: %w", code, err)
	}
	return err
}

func codeOf(err error) string {
	for code, causes := range map[string][]error{
		"EACCES":       {dialer.ErrRefused},
		"ENOTFOUND":    {dialer.ErrNoHost},
		"ECONNREFUSED": {syscall.ECONNREFUSED},
		"ECONNRESET":   {syscall.ECONNRESET, io.EOF, io.ErrUnexpectedEOF},
		"EHOSTUNREACH": {syscall.EHOSTUNREACH, syscall.ENETUNREACH},
		"EPIPE":        {syscall.EPIPE, io.ErrClosedPipe},
		"ETIMEDOUT":    {syscall.ETIMEDOUT, os.ErrDeadlineExceeded, context.DeadlineExceeded},
	} {
		for _, cause := range causes {
			if errors.Is(err, cause) {
				return code
			}
		}
	}
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	switch {
	case errors.As(err, new(x509.HostnameError)):
		return "ERR_TLS_CERT_ALTNAME_INVALID"
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return "UNABLE_TO_VERIFY_LEAF_SIGNATURE"
	case isInvalid && invalid.Reason == x509.Expired:
		return "CERT_HAS_EXPIRED"
	}
	return ""
}
