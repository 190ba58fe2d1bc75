//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

var fileMiB = flag.Int64("file-mib", 512, "the size of the large file that aws-cli moves")

func TestAWSCLIMovesALargeFileInBoundedMemory(t *testing.T) {
	t.Parallel()
	const maxMemoryMiB = 300
	withAWSCLI(t, func(t *testing.T, s *ledgetest.Server, dir string, sh func(string) string) {
		file, err := os.Create(filepath.Join(dir, "large"))
		must(t, err)
		_, err = io.CopyN(file, ledgetest.Stream("large"), *fileMiB<<20)
		must(t, err)
		must(t, file.Close())

		peakKiB := peakMemoryKiB(t, s.Pid(), func() {
			sh(`aws s3 mb s3://large && aws s3 cp --only-show-errors large s3://large/file`)
			sh(`aws s3 cp --only-show-errors s3://large/file back`)
		})
		sh(`cmp large back >&2`)
		t.Logf("the server's memory peaked at %d MiB", peakKiB>>10)
		if peakKiB >= maxMemoryMiB<<10 {
			t.Errorf("want less than %d MiB", maxMemoryMiB)
		}
	})
}

// peakMemoryKiB samples a process while work runs. The kernel keeps a peak only
// of all resident memory, which includes mapped files.
func peakMemoryKiB(t *testing.T, pid int, work func()) (peak int) {
	t.Helper()
	var sampler errgroup.Group
	done := make(chan struct{})
	sampler.Go(func() error {
		for {
			now, err := memoryKiB(pid)
			if err != nil {
				return fmt.Errorf("read the server's memory use: %w", err)
			}
			peak = max(peak, now)
			select {
			case <-done:
				return nil
			case <-time.After(20 * time.Millisecond):
			}
		}
	})
	defer func() {
		close(done)
		must(t, sampler.Wait())
	}()
	work()
	return
}

// memoryKiB returns anonymous memory on Linux, and elsewhere all that is resident.
func memoryKiB(pid int) (int, error) {
	if runtime.GOOS != "linux" {
		output, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
		if err != nil {
			return 0, err
		}
		return strconv.Atoi(strings.TrimSpace(string(output)))
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	var kib int
	_, figure, _ := strings.Cut(string(status), "RssAnon:")
	_, err = fmt.Sscan(figure, &kib)
	return kib, err
}
