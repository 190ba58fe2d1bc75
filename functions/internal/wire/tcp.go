package wire

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// The calls of TCP sockets. The runner numbers a socket, so that it can close
// one that is still connecting. TLS ends in the server.
const (
	CallConnect Kind = iota + 164 // Dial
	CallSecure                    // Handshake, returns Session
	CallReceive                   // Ticket, returns Chunk
	CallSend                      // Segment
	CallHangUp                    // Ticket
	CallResolve                   // Text: a host's name, returns Text: addresses between spaces
)

// IsTCP reports whether the frame is one of the calls above.
func (k Kind) IsTCP() bool { return k >= CallConnect && k <= CallResolve }

// Every HyperdriveHost has this ending and this port.
const (
	HyperdriveDomain = ".hyperdrive.local"
	HyperdrivePort   = 5432
)

// HyperdriveHost makes up the host that stands for a binding. It leads anywhere
// only from a script that has the binding, so it need not be secret.
func HyperdriveHost(binding string) string {
	sum := sha256.Sum256([]byte(binding))
	return fmt.Sprintf("%x%s", sum[:16], HyperdriveDomain)
}

// Dial opens a socket.
type Dial struct {
	Socket uint32
	Host   string
	Port   int
}

func (m *Dial) fields(c *codec) {
	number(c, &m.Socket)
	c.string(&m.Host)
	number(c, &m.Port)
}

// Check reports whether the address could be one.
func (m *Dial) Check() error {
	if m.Port < 1 || m.Port > 65535 {
		return errors.New("a port must be a whole number from 1 to 65535")
	}
	return CheckHost(m.Host)
}

// CheckHost reports whether host is spelled as a name or an IP address is.
func CheckHost(host string) error {
	const spelling = "abcdefghijklmnopqrstuvwxyz0123456789-._:"
	if host == "" || len(host) > limits.HostNameBytes || strings.Trim(strings.ToLower(host), spelling) != "" {
		return fmt.Errorf("the host %.60q is empty, has unsupported characters or is longer than %d bytes", host, limits.HostNameBytes)
	}
	return nil
}

// Segment is bytes for a socket to send.
type Segment struct {
	Socket uint32
	Data   []byte
	Last   bool // close the sending half after them
}

func (m *Segment) fields(c *codec) {
	number(c, &m.Socket)
	c.bytes(&m.Data)
	c.bool(&m.Last)
}

// Handshake begins TLS on a socket. A read that is waiting fails.
type Handshake struct {
	Socket        uint32
	ServerName    string
	CA, Cert, Key string // PEM, or empty
	Protocols     string // for ALPN, between commas
	Tolerant      bool   // go on if the peer's certificate is not to be trusted
}

func (m *Handshake) fields(c *codec) {
	number(c, &m.Socket)
	for _, text := range [...]*string{&m.ServerName, &m.CA, &m.Cert, &m.Key, &m.Protocols} {
		c.string(text)
	}
	c.bool(&m.Tolerant)
}

// Check reports whether the handshake is within the limits.
func (m *Handshake) Check() error {
	switch {
	case len(m.ServerName) > limits.HostNameBytes || len(m.Protocols) > limits.HostNameBytes:
		return fmt.Errorf("a server's name, and the list of ALPN protocols, may each have at most %d bytes", limits.HostNameBytes)
	case len(m.CA) > limits.CertificateBytes || len(m.Cert) > limits.CertificateBytes:
		return fmt.Errorf("the options ca and cert may each have at most %d KiB", limits.CertificateBytes>>10)
	case len(m.Key) > limits.PrivateKeyBytes:
		return fmt.Errorf("the option key may have at most %d KiB", limits.PrivateKeyBytes>>10)
	}
	return nil
}

// Session is what a Handshake agreed.
type Session struct {
	Version, Cipher, Protocol string
	Certificate               []byte // the peer's, in DER
	Distrust                  string // why a Tolerant handshake would have failed
}

func (m *Session) fields(c *codec) {
	for _, text := range [...]*string{&m.Version, &m.Cipher, &m.Protocol, &m.Distrust} {
		c.string(text)
	}
	c.bytes(&m.Certificate)
}

// ErrorCode returns the name, such as ECONNREFUSED, with which the text of a
// socket's error begins, or "". Node.js's drivers go by it.
func ErrorCode(text string) string {
	code, _, _ := strings.Cut(text, ": ")
	if strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != "" {
		return ""
	}
	return code
}
