// Package pgtest starts real PostgreSQL servers for tests. It needs initdb and
// postgres on PATH, or where Debian puts them.
package pgtest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// The superuser of every server, who must give the password.
const (
	User     = "postgres"
	Password = "pgtest-p4ssword"
)

const (
	loopback     = "127.0.0.1"
	nobody       = 65534
	startTimeout = time.Minute
)

// Server is a running PostgreSQL.
type Server struct {
	Host string // where it listens, besides loopback
	Port int
	Dir  string // its data folder

	t        testing.TB
	settings []string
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
	s := prepare(t, host, settings)
	passwordFile := filepath.Join(filepath.Dir(s.Dir), "password")
	if err := os.WriteFile(passwordFile, []byte(Password), 0o644); err != nil { //nolint:gosec // another user may have to read it
		t.Fatal(err)
	}
	s.run("initdb", "--pgdata", s.Dir, "--username", User, "--pwfile", passwordFile, "--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C", "--no-sync")
	rules := "host all all samenet scram-sha-256\nhost replication all samehost scram-sha-256\n"
	if err := os.WriteFile(filepath.Join(s.Dir, "pg_hba.conf"), []byte(rules), 0o600); err != nil {
		t.Fatal(err)
	}
	s.Restart()
	return s
}

func prepare(t testing.TB, host string, settings []string) *Server {
	t.Helper()
	home, err := os.MkdirTemp("", "pgtest") //nolint:usetesting // only the test's own user can enter t.TempDir
	if err == nil && os.Geteuid() == 0 {
		err = os.Chown(home, nobody, nobody)
	}
	if err != nil {
		t.Fatal(err)
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", loopback+":0")
	if err != nil {
		t.Fatal(err)
	}
	address, _ := listener.Addr().(*net.TCPAddr)
	s := &Server{Host: host, Port: address.Port, Dir: filepath.Join(home, "data"), t: t, settings: settings}
	_ = listener.Close()
	t.Cleanup(func() {
		s.Kill()
		_ = os.RemoveAll(home)
	})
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
	return fmt.Sprintf("postgres://%s:%s@%s/%s", User, Password, strings.Join(addresses, ","), database)
}

// Restart stops the server as Kill does, starts it, and waits until it answers.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	args := []string{"-D", s.Dir, "-p", strconv.Itoa(s.Port)}
	hosts := strings.Join(slices.Compact([]string{loopback, s.Host}), ",")
	for _, setting := range slices.Concat([]string{"listen_addresses=" + hosts, "unix_socket_directories=", "shared_buffers=32MB"}, s.settings) {
		args = append(args, "-c", setting)
	}
	logFile, err := os.Create(s.Dir + ".log")
	if err != nil {
		s.t.Fatal(err)
	}
	defer logFile.Close()
	process := s.command("postgres", args...)
	process.Stderr = logFile
	if err := process.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.process = process
	for deadline := time.Now().Add(startTimeout); ; time.Sleep(20 * time.Millisecond) {
		if _, err := s.query("SELECT 1"); err == nil {
			return
		} else if time.Now().After(deadline) {
			log, _ := os.ReadFile(logFile.Name())
			s.t.Fatalf("PostgreSQL did not start: %v\n%s", err, log)
		}
	}
}

// Kill stops the server at once, as a crash would.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGQUIT)
		_ = s.process.Wait()
		s.process = nil
	}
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

func (s *Server) query(sql string) (string, error) {
	ctx, stop := context.WithTimeout(context.Background(), startTimeout)
	defer stop()
	conn, err := pgconn.Connect(ctx, s.URL()+"?sslmode=disable")
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx) //nolint:errcheck // the answer is in
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil || len(results[len(results)-1].Rows) == 0 {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func (s *Server) run(name string, args ...string) {
	s.t.Helper()
	if output, err := s.command(name, args...).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", name, err, output)
	}
}

// command runs as nobody under root, whom PostgreSQL refuses.
func (s *Server) command(name string, args ...string) *exec.Cmd {
	s.t.Helper()
	path, err := exec.LookPath(name)
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name); err != nil && len(debian) > 0 {
		path, err = debian[len(debian)-1], nil
	}
	if err != nil {
		s.t.Fatalf("this test needs PostgreSQL: %v", err)
	}
	command := exec.CommandContext(context.Background(), path, args...)
	command.Dir = filepath.Dir(s.Dir)
	command.SysProcAttr = new(syscall.SysProcAttr)
	if os.Geteuid() == 0 {
		command.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return command
}
