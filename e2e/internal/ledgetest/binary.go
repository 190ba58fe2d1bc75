// Package ledgetest runs the real ledge binary for tests, and talks to it as
// its users do: by its commands, the AWS SDK and plain HTTP.
package ledgetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// binaryVariable carries the binary's path from Main to the tests.
const binaryVariable = "E2E_LEDGE_BINARY"

// Main builds the binary once, runs the tests and returns their exit code.
func Main(m *testing.M) int {
	if Binary() != "" { // these tests were started by others, which have built it
		return m.Run()
	}
	dir, err := os.MkdirTemp("", "ledge-e2e-")
	if err == nil {
		defer func() { _ = os.RemoveAll(dir) }()
		err = build(filepath.Join(dir, "ledge"))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "build ledge:", err)
		return 1
	}
	return m.Run()
}

// Binary returns the path of the binary under test.
func Binary() string { return os.Getenv(binaryVariable) }

func build(path string) error {
	cmd := exec.Command("go", "build", "-o", path, "github.com/ledgestore/ledge/cmd/ledge")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return os.Setenv(binaryVariable, path)
}

// Must ends the test if err is not nil.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
