package ledgetest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Try runs a ledge command against the server, and returns its standard output.
// An error includes its standard error.
func (s *Server) Try(args ...string) (string, error) {
	return s.output(exec.CommandContext(s.t.Context(), Binary(), args...))
}

// Run is Try for a command that must succeed.
func (s *Server) Run(args ...string) string {
	s.t.Helper()
	output, err := s.Try(args...)
	Must(s.t, err)
	return output
}

// Shell runs a script in dir, as in a second terminal on the server's machine,
// and returns its standard output. The script must succeed.
func (s *Server) Shell(dir, script string) string {
	s.t.Helper()
	shell := exec.CommandContext(s.t.Context(), "sh", "-ec", script)
	shell.Dir = dir
	output, err := s.output(shell)
	Must(s.t, err)
	return output
}

func (s *Server) output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = s.env, &stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args[1:], " "), err, &stderr)
	}
	return string(output), err
}

// Deploy saves source under a file name, and deploys that file.
func (s *Server) Deploy(file, source string, flags ...string) error {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), file)
	Must(s.t, os.WriteFile(path, []byte(source), 0o600))
	_, err := s.Try(append([]string{"deploy", path}, flags...)...)
	return err
}

// Usage is the figures of `ledge usage --json`.
type Usage struct {
	StoredBytes  int `json:"stored_bytes"`
	ClassA       int `json:"class_a"`
	ClassB       int `json:"class_b"`
	IngressBytes int `json:"ingress_bytes"`
	EgressBytes  int `json:"egress_bytes"`
}

// Usage returns a bucket's figures, after checking that its egress is free.
func (s *Server) Usage(bucket string) Usage {
	s.t.Helper()
	var report struct {
		Usage
		EgressCost *float64 `json:"egress_cost"`
	}
	output := s.Run("usage", "--bucket", bucket, "--json")
	Must(s.t, json.Unmarshal([]byte(output), &report))
	if report.EgressCost == nil || *report.EgressCost != 0 {
		s.t.Errorf("want an egress_cost of 0 in %s", output)
	}
	return report.Usage
}
