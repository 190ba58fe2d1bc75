package guard

import (
	"bufio"
	"bytes"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// program is where the binary's code and constants are mapped. Starting touches
// most of them, for packages that a runner never calls again.
type program []span

type span struct{ start, end uintptr }

// findProgram lists the read-only mappings of files that still match their file,
// which those that a loader has relocated do not. Without /proc there are none.
func findProgram() (p program) {
	file, err := os.Open("/proc/self/smaps")
	if err != nil {
		return nil
	}
	defer file.Close()
	var candidate span
	for lines := bufio.NewScanner(file); lines.Scan(); {
		line := lines.Bytes()
		if size, ok := bytes.CutPrefix(line, []byte("Anonymous:")); ok {
			if candidate != (span{}) && string(bytes.TrimSpace(size)) == "0 kB" {
				p = append(p, candidate)
			}
			candidate = span{}
		} else if bytes.Contains(line, []byte(" /")) && (bytes.Contains(line, []byte(" r-xp ")) || bytes.Contains(line, []byte(" r--p "))) {
			if _, err := fmt.Sscanf(string(line), "%x-%x", &candidate.start, &candidate.end); err != nil {
				return nil
			}
		}
	}
	return p
}

// unmap lets go of the pages. They stay in the page cache unless the system needs
// the room, and those that the next request uses come back without I/O.
func (p program) unmap() {
	for _, s := range p {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, s.start, s.end-s.start, unix.MADV_DONTNEED) // it is only advice
	}
}
