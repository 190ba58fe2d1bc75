package scenario

import (
	"fmt"
	"os"
	"strings"
	"time"
)

const sampleInterval = 20 * time.Millisecond

// memory is in bytes. Resident memory includes mapped files, which the kernel can take back.
type memory struct{ anonymous, resident int64 }

// watchMemory samples a process until finish is called, which returns the peaks.
func watchMemory(pid int) (finish func() (memory, error)) {
	var peak memory
	stop, stopped := make(chan struct{}), make(chan error, 1)
	go func() {
		err := peak.raise(pid)
		for last := false; err == nil && !last; err = peak.raise(pid) {
			select {
			case <-stop:
				last = true
			case <-time.After(sampleInterval):
			}
		}
		stopped <- err
	}()
	return func() (memory, error) {
		close(stop)
		err := <-stopped
		return peak, err
	}
}

func (m *memory) raise(pid int) error {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return fmt.Errorf("read the server's memory, which needs Linux: %w", err)
	}
	for field, peak := range map[string]*int64{"RssAnon:": &m.anonymous, "VmRSS:": &m.resident} {
		_, rest, _ := strings.Cut(string(status), field)
		var kib int64
		if _, err := fmt.Sscan(rest, &kib); err != nil {
			return fmt.Errorf("read the server's %s %w", field, err)
		}
		*peak = max(*peak, kib<<10)
	}
	return nil
}
