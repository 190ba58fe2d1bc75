package ledgetest

import (
	"os/exec"
	"syscall"
)

// endWithTests keeps a server from outliving tests that time out, which run no clean-up.
func endWithTests(server *exec.Cmd) {
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
