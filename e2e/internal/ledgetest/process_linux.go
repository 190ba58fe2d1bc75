package ledgetest

import (
	"fmt"
	"os"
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
