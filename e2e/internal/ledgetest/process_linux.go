package ledgetest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// PeakMemory returns the most bytes that the server has had resident since it started.
func (s *Server) PeakMemory() int {
	s.t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Pid()))
	Must(s.t, err)
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib int
	_, err = fmt.Sscan(rest, &kib)
	Must(s.t, err)
	return kib << 10
}

// OpenFiles counts the server's file descriptors.
func (s *Server) OpenFiles() int {
	s.t.Helper()
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.Pid()))
	Must(s.t, err)
	return len(open)
}

// Runners returns the ids of the server's children.
func (s *Server) Runners() (pids []int) {
	s.t.Helper()
	files, err := filepath.Glob("/proc/[0-9]*/status")
	Must(s.t, err)
	for _, file := range files {
		status, _ := os.ReadFile(file) // the process may have ended
		if strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", s.Pid())) {
			pid, err := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			Must(s.t, err)
			pids = append(pids, pid)
		}
	}
	if len(pids) == 0 {
		s.t.Fatal("the server has no runners")
	}
	return pids
}
