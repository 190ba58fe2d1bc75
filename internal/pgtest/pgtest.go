// Package pgtest starts real PostgreSQL servers, for tests and the benchmark. It
// needs initdb and postgres on PATH, or where Debian puts them.
package pgtest

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

// The superuser of every test's server, who must give the password.
const (
	User     = "postgres"
	Password = "pgtest-p4ssword"
)

// Server is a running PostgreSQL.
type Server struct {
	Host string // where it listens, besides loopback
	Port int
	Dir  string // its data folder

	t        testing.TB // nil for the benchmark's
	home     string     // its own folder
	password string
	settings []string
	detached bool // from the terminal's Ctrl-C
	process  *exec.Cmd
}

// Start makes a server that listens on loopback until the test ends. Each setting is NAME=VALUE.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	return StartOn(t, loopback, settings...)
}

// StartOn is Start for a server that also listens on another of this machine's
// addresses, and admits clients from the networks that the machine is on.
func StartOn(t testing.TB, host string, settings ...string) *Server {
	t.Helper()
	s := prepare(t, host, append([]string{"shared_buffers=32MB"}, settings...))
	s.must(s.create())
	return s
}

// Launch makes a server for a program that is not a test. It has PostgreSQL's own
// settings and a password that nobody knows, and only stop ends it.
func Launch() (url string, stop func() error, err error) {
	s := &Server{Host: loopback, password: rand.Text(), detached: true}
	if err = s.reserve(); err == nil {
		err = s.create()
	}
	if err != nil {
		return "", nil, errors.Join(fmt.Errorf("start PostgreSQL: %w", err), s.remove())
	}
	return s.URL(), s.remove, nil
}

func prepare(t testing.TB, host string, settings []string) *Server {
	t.Helper()
	s := &Server{Host: host, t: t, password: Password, settings: settings}
	t.Cleanup(func() { _ = s.remove() })
	s.must(s.reserve())
	return s
}

// URL is the connection string of the database postgres.
func (s *Server) URL() string { return URL("postgres", s) }

// URL is the connection string of a database that any of servers may have.
func URL(database string, servers ...*Server) string {
	addresses := make([]string, len(servers))
	for i, s := range servers {
		addresses[i] = net.JoinHostPort(s.Host, strconv.Itoa(s.Port))
	}
	return fmt.Sprintf("postgres://%s:%s@%s/%s", User, cmp.Or(servers[0].password, Password), strings.Join(addresses, ","), database)
}

// Restart stops the server as Kill does, starts it, and waits until it answers.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	s.must(s.start())
}

// Query runs SQL as the superuser, and returns the first value of its last result, if any.
func (s *Server) Query(sql string) string {
	s.t.Helper()
	value, err := s.query(sql)
	if err != nil {
		s.t.Fatalf("%s: %v", sql, err)
	}
	return value
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
