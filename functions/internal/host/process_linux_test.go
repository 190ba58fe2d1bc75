package host

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Package sandbox shows what its confinement forbids. This shows that every
// thread of a runner with a script is under it, and was left nothing to use.
func TestRunnerIsConfined(t *testing.T) {
	r, _ := admit(t, "return new Response()")
	proc := fmt.Sprintf("/proc/%d/", r.process.cmd.Process.Pid)
	if environment, err := os.ReadFile(proc + "environ"); err != nil || len(environment) > 0 {
		t.Errorf("the environment is %q (%v)", environment, err)
	}
	threads, _ := filepath.Glob(proc + "task/*/status")
	files, _ := filepath.Glob(proc + "fd/*")
	if len(threads) == 0 || len(files) == 0 {
		t.Fatalf("nothing in %s", proc)
	}
	for _, thread := range threads {
		status, _ := os.ReadFile(thread)
		if !strings.Contains(string(status), "NoNewPrivs:\t1") || !strings.Contains(string(status), "Seccomp:\t2") {
			t.Errorf("%s is not filtered", thread)
		}
	}
	sockets := 0
	for _, file := range files {
		switch target, _ := os.Readlink(file); {
		case strings.HasPrefix(target, "socket:"):
			sockets++
		case filepath.IsAbs(target) && target != os.DevNull && !strings.Contains(target, "/cgroup/"): // Go reads its CPU quota
			t.Errorf("it has %s open", target)
		}
	}
	if sockets != 2 {
		t.Errorf("it has %d sockets, not the two to the server", sockets)
	}
}
