package ledgetest

import (
	"crypto/x509"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

const (
	// patience bounds waits that should take milliseconds, on a machine that may be very busy.
	patience = time.Minute

	shownLogBytes = 8 << 10
	loopback      = "127.0.0.1"
)

// Server is a store with default settings in a temporary folder, and the
// process that serves it. Each start binds new ports and renews the clients.
type Server struct {
	URL  *url.URL // of the S3 listener
	S3   *s3.Client
	HTTP *http.Client // reaches the S3 listener whatever a URL's host, and follows no redirect

	t     *testing.T
	home  string
	host  string   // where clients reach it
	under []string // the command, if any, that runs the binary in its own place
	flags []string
	env   []string
	roots *x509.CertPool

	process *exec.Cmd
	exited  chan struct{}
}

// New starts a server for "http" or "https". It is shut down when the test ends.
// Each of prepare runs before the first start, and its clean-up after the last stop.
func New(t *testing.T, scheme string, prepare ...func(*Server)) *Server {
	t.Helper()
	s := &Server{t: t, home: t.TempDir(), host: loopback, flags: []string{"serve", "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"}}
	// Nothing else is inherited, so that the user's own store, keys and proxies stay out of reach.
	s.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.home, "LEDGE_DATA=" + s.Data(), "AWS_EC2_METADATA_DISABLED=true"}
	if cache := os.Getenv("NODE_COMPILE_CACHE"); cache != "" { // which only speeds wrangler's start
		s.env = append(s.env, "NODE_COMPILE_CACHE="+cache)
	}
	if scheme == "https" {
		s.useTLS()
	}
	for _, step := range prepare {
		step(s)
	}
	t.Cleanup(s.cleanUp)
	s.Start()
	return s
}

// EachScheme runs a test against a new server over http, and another over https.
func EachScheme(t *testing.T, test func(*testing.T, *Server)) {
	for _, scheme := range []string{"http", "https"} {
		t.Run(scheme, func(t *testing.T) { test(t, New(t, scheme)) })
	}
}

// Data returns the server's data folder.
func (s *Server) Data() string { return filepath.Join(s.home, "data") }

// Drive returns the folder of a drive, from 1 to 6.
func (s *Server) Drive(n int) string { return filepath.Join(s.Data(), "drives", strconv.Itoa(n)) }

// AddFlags adds to the flags of every later start.
func (s *Server) AddFlags(flags ...string) { s.flags = append(s.flags, flags...) }

// AddEnv adds NAME=VALUE to the environment of every later start and command.
func (s *Server) AddEnv(variables ...string) { s.env = append(s.env, variables...) }

// Pid returns the id of the server's process.
func (s *Server) Pid() int { return s.process.Process.Pid }

// Start starts the server, and waits until it is ready.
func (s *Server) Start() {
	s.t.Helper()
	log, err := os.OpenFile(s.logPath(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	Must(s.t, err)
	defer log.Close()

	command := slices.Concat(s.under, []string{Binary()}, s.flags)
	process, exited := exec.Command(command[0], command[1:]...), make(chan struct{})
	process.Env, process.Stdout, process.Stderr = s.env, log, log
	endWithTests(process)
	Must(s.t, process.Start())
	s.process, s.exited = process, exited
	go func() {
		_ = process.Wait() // the outcome is read from ProcessState
		close(exited)
	}()

	Eventually(s.t, "the server to be ready", func() bool {
		select {
		case <-exited:
			s.process = nil
			s.t.Fatalf("the server ended at start: %v", process.ProcessState)
		default:
		}
		return s.connect()
	})
}

// Signal sends the server a signal, and does not wait.
func (s *Server) Signal(signal os.Signal) {
	s.t.Helper()
	Must(s.t, s.process.Process.Signal(signal))
}

// Stop shuts the server down gracefully.
func (s *Server) Stop() {
	s.t.Helper()
	_ = s.process.Process.Signal(syscall.SIGTERM) // if it is gone already, its exit status says why
	s.AwaitCleanExit()
}

// AwaitCleanExit waits for the server to end, which it must with status 0.
func (s *Server) AwaitCleanExit() {
	s.t.Helper()
	if state := s.await(); !state.Success() {
		s.t.Errorf("the server ended with %v", state)
	}
}

// Kill ends the server as `kill -9` does.
func (s *Server) Kill() {
	s.t.Helper()
	s.Signal(syscall.SIGKILL)
	s.await()
}

func (s *Server) await() *os.ProcessState {
	process := s.process
	s.process = nil
	overdue := time.AfterFunc(patience, func() { _ = process.Process.Kill() })
	defer overdue.Stop()
	<-s.exited
	return process.ProcessState
}

func (s *Server) logPath() string { return filepath.Join(s.home, "log") }

// Log returns what the server has printed, over all its starts.
func (s *Server) Log() string {
	log, _ := os.ReadFile(s.logPath()) // absent only if the test has failed already
	return string(log)
}

func (s *Server) cleanUp() {
	if s.process != nil {
		s.Stop()
	}
	log := s.Log()
	if strings.Contains(log, "panic") {
		s.t.Error("the server logged a panic")
	}
	if s.t.Failed() {
		s.t.Logf("the server's log ends:\n%s", log[max(0, len(log)-shownLogBytes):])
	}
}

// Eventually waits until done reports true.
func Eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
