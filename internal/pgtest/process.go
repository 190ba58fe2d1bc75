package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	loopback     = "127.0.0.1"
	nobody       = 65534
	startTimeout = time.Minute
)

func (s *Server) path(name string) string { return filepath.Join(s.home, name) }

// reserve finds the server a folder and a port.
func (s *Server) reserve() (err error) {
	if s.home, err = os.MkdirTemp("", "pgtest"); err == nil && os.Geteuid() == 0 {
		err = os.Chown(s.home, nobody, nobody)
	}
	if err != nil {
		return err
	}
	s.Dir = s.path("data")
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", loopback+":0")
	if err != nil {
		return err
	}
	s.Port = listener.Addr().(*net.TCPAddr).Port
	return listener.Close()
}

// create makes an empty database, and starts it.
func (s *Server) create() error {
	if err := os.WriteFile(s.path("password"), []byte(s.password), 0o644); err != nil { //nolint:gosec // another user may have to read it
		return err
	}
	err := s.run("initdb", "--pgdata", s.Dir, "--username", User, "--pwfile", s.path("password"),
		"--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C", "--no-sync")
	if err != nil {
		return err
	}
	rules := "host all all samenet scram-sha-256\nhost replication all samehost scram-sha-256\n"
	if err := os.WriteFile(s.path("data/pg_hba.conf"), []byte(rules), 0o600); err != nil {
		return err
	}
	return s.start()
}

// start returns once the server answers.
func (s *Server) start() error {
	args := []string{"-D", s.Dir, "-p", strconv.Itoa(s.Port)}
	hosts := strings.Join(slices.Compact([]string{loopback, s.Host}), ",")
	for _, setting := range append([]string{"listen_addresses=" + hosts, "unix_socket_directories="}, s.settings...) {
		args = append(args, "-c", setting)
	}
	logFile, err := os.Create(s.path("log"))
	if err != nil {
		return err
	}
	defer logFile.Close()
	process := s.command("postgres", args...)
	process.Stderr = logFile
	if err := process.Start(); err != nil {
		return err
	}
	s.process = process
	for deadline := time.Now().Add(startTimeout); ; time.Sleep(20 * time.Millisecond) {
		if _, err := s.query("SELECT 1"); err == nil {
			return nil
		} else if time.Now().After(deadline) {
			return errors.Join(err, errors.New(s.log()))
		}
	}
}

func (s *Server) log() string {
	text, _ := os.ReadFile(s.path("log")) // made before the server started
	return string(text)
}

// Kill stops the server at once, as a crash would.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGQUIT)
		_ = s.process.Wait()
		s.process = nil
	}
}

func (s *Server) remove() error {
	s.Kill()
	return os.RemoveAll(s.home)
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

func (s *Server) run(name string, args ...string) error {
	if output, err := s.command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("run PostgreSQL's %s: %w\n%s", name, err, output)
	}
	return nil
}

// command runs as nobody under root, whom PostgreSQL refuses.
func (s *Server) command(name string, args ...string) *exec.Cmd {
	_, err := exec.LookPath(name)
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name); err != nil && len(debian) > 0 {
		name = debian[len(debian)-1]
	}
	command := exec.CommandContext(context.Background(), name, args...)
	command.Dir, command.SysProcAttr = s.home, &syscall.SysProcAttr{Setpgid: s.detached}
	if os.Geteuid() == 0 {
		command.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return command
}
