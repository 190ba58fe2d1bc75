package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"
)

const probeDir = "SANDBOX_PROBE_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(probeDir); dir != "" {
		probe(dir)
		os.Exit(0)
	}
	os.Exit(m.Run())
}

// probe prints what still works once it is confined.
func probe(dir string) {
	if err := Enter(2); err != nil {
		fmt.Print(err)
		return
	}
	_, read := os.ReadFile(filepath.Join(dir, "file"))
	_, socket := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	_, process := syscall.ForkExec(os.Args[0], []string{"test", "-test.list=none"}, nil)
	_, memory := syscall.Mmap(-1, 0, 1<<30+1<<20, syscall.PROT_NONE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	_, inherited := syscall.Read(3, make([]byte, 1))
	for name, err := range map[string]error{
		"read": read, "socket": socket, "process": process, "memory": memory, "inherited": inherited,
		"write":  os.WriteFile(filepath.Join(dir, "new"), nil, 0o600),
		"delete": os.Remove(filepath.Join(dir, "file")),
		"signal": syscall.Kill(os.Getppid(), 0),
	} {
		if err == nil {
			fmt.Print(name, " ")
		}
	}
	var threads sync.WaitGroup
	for range 20 {
		threads.Go(runtime.LockOSThread) // each uses up a thread
	}
	threads.Wait()
	fmt.Print("threads")
}

func TestConfinedProcessCanOnlyCompute(t *testing.T) {
	dir := t.TempDir()
	file, err := os.Create(filepath.Join(dir, "file"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Env = []string{probeDir + "=" + dir}
	child.ExtraFiles = []*os.File{file}
	if out, err := child.CombinedOutput(); err != nil || string(out) != "threads" {
		t.Errorf("still works: %s (%v)", out, err)
	}
}
