package e2e

import (
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// runnerTraffic returns the bytes that the server's children have read and written.
func runnerTraffic(t *testing.T, s *ledgetest.Server) (total int) {
	t.Helper()
	for _, pid := range s.Runners() {
		counters, err := os.ReadFile(fmt.Sprintf("/proc/%d/io", pid))
		if err != nil {
			t.Skipf("a runner's counters are hidden: %v", err)
		}
		var read, written int
		_, err = fmt.Sscanf(string(counters), "rchar: %d\nwchar: %d", &read, &written)
		must(t, err)
		total += read + written
	}
	return total
}

func TestUnreadBodiesOfBindingsBypassTheRunner(t *testing.T) {
	const size = 8 << 20
	s, url := boundServer(t)
	content := string(ledgetest.Content("bypass", size))
	before := runnerTraffic(t, s)
	for _, path := range []string{"/r2/a", "/kv/a"} {
		s.Fetch("PUT", url+path, content)
		s.Expect(url+path, http.StatusOK, content)
	}
	if moved := runnerTraffic(t, s) - before; moved > size/32 {
		t.Errorf("runners moved %d bytes for bodies that the script only passed on", moved)
	}
	s.Expect(url+"/copied/a", http.StatusOK, content)
	if moved := runnerTraffic(t, s) - before; moved < size {
		t.Errorf("the counters show only %d bytes for a body that the script copied", moved)
	}
}
