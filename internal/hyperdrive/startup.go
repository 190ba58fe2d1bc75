package hyperdrive

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	maxStartupBytes = 10000 // as in PostgreSQL

	cancelCode = 80877102
	tlsCode    = 80877103
	gssCode    = 80877104
)

// cancelKey is the process id and secret by which a driver cancels a session's query.
type cancelKey [8]byte

// greet plays the database's part in signing in. It returns io.EOF after a request to cancel.
func (s *session) greet(ctx context.Context) error {
	for {
		packet, err := s.readStartup()
		if err != nil {
			return err
		}
		switch binary.BigEndian.Uint32(packet) {
		case tlsCode, gssCode: // the bytes never leave the server
			if _, err := s.client.Write([]byte{'N'}); err != nil {
				return err
			}
		case cancelCode:
			var key cancelKey
			copy(key[:], packet[4:])
			s.pool.cancel(key)
			return io.EOF
		default:
			if err := s.readSettings(packet); err != nil {
				return err
			}
			return s.welcome(ctx)
		}
	}
}

func (s *session) readStartup() ([]byte, error) {
	var size uint32
	if err := binary.Read(s.in, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size < 8 || size > maxStartupBytes {
		return nil, errors.New("this is not PostgreSQL's protocol: connect without TLS, which the server adds")
	}
	packet := make([]byte, size-4)
	_, err := io.ReadFull(s.in, packet)
	return packet, err
}

func (s *session) readSettings(packet []byte) error {
	var m pgproto3.StartupMessage
	if err := m.Decode(packet); err != nil {
		return err
	}
	for name, value := range m.Parameters {
		switch {
		case name == "user", name == "database", name == "application_name", value == "":
		case name == "client_encoding" && strings.EqualFold(strings.Trim(strings.ReplaceAll(value, "-", ""), "'"), "UTF8"):
		case name == "options", name == "replication":
			return fmt.Errorf("the connection parameter %q is not supported: give each setting as a parameter of its own", name)
		default:
			s.settings[name] = value
		}
	}
	return nil
}

func (s *session) welcome(ctx context.Context) error {
	_, _ = rand.Read(s.key[:]) // it cannot fail
	reported := s.pool.enrol(s)
	if reported == nil { // nothing has signed in yet
		b, err := s.pool.lend(ctx, s)
		if err != nil {
			return err
		}
		s.pool.giveBack(b, true)
		reported = s.pool.enrol(s)
	}
	messages := []pgproto3.BackendMessage{&pgproto3.AuthenticationOk{}}
	for name, value := range reported {
		messages = append(messages, &pgproto3.ParameterStatus{Name: name, Value: value})
	}
	return s.say(append(messages,
		&pgproto3.BackendKeyData{ProcessID: binary.BigEndian.Uint32(s.key[:]), SecretKey: s.key[4:]},
		&pgproto3.ReadyForQuery{TxStatus: 'I'})...)
}

// enrol lets a session be cancelled, and returns what the database has reported.
func (p *pool) enrol(s *session) map[string]string {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sessions[s.key] = s
	return p.reported
}

func (p *pool) cancel(key cancelKey) {
	p.mu.Lock()
	s := p.sessions[key]
	p.mu.Unlock()
	if s != nil {
		s.cancelQuery()
	}
}
