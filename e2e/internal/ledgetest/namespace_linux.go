package ledgetest

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const namespaceVariable = "E2E_OWN_NAMESPACE"

// inNamespace runs a top-level test again, in a process with a new namespace of
// one kind, so that nothing that it sets up there is seen outside or outlives it.
func inNamespace(t *testing.T, kind uintptr, test func(*testing.T)) {
	if os.Getenv(namespaceVariable) != "" {
		test(t)
		return
	}
	self, err := os.Executable()
	Must(t, err)
	child := exec.CommandContext(t.Context(), self, "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), namespaceVariable+"=1")
	child.SysProcAttr = &syscall.SysProcAttr{Unshareflags: kind, Pdeathsig: syscall.SIGKILL}
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		// The user stays itself, since PostgreSQL refuses to run as root.
		child.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		child.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		child.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		child.SysProcAttr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN}
	}
	child.Stdout = t.Output()
	child.Stderr = child.Stdout
	if err := child.Run(); err != nil {
		t.Fatalf("in a namespace of its own, which needs root or user namespaces: %v", err)
	}
}
