package sandbox

import (
	"os"
	"slices"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/sys/unix"
)

// filterSyscalls allows only what the Go runtime needs to compute and to use
// descriptors that are already open. Anything else fails with EPERM.
func filterSyscalls(maxMappingBytes uint64) error {
	machine, err := arch.GetInfo("")
	if err != nil || !seccomp.Supported() {
		return nil //nolint:nilerr // this kernel or processor has no filter to offer
	}
	mmap := "mmap"
	if _, exists := machine.SyscallNames["mmap2"]; exists { // on 32-bit processors
		mmap = "mmap2"
	}
	allowed := slices.DeleteFunc([]string{
		"read", "write", "close", "exit", "exit_group", "restart_syscall",
		"munmap", "mprotect", "madvise", "brk",
		"futex", "futex_time64", "sched_yield", "sched_getaffinity", "nanosleep", "clock_nanosleep",
		"ppoll", "ppoll_time64", "epoll_ctl", "epoll_wait", "epoll_pwait", "clock_gettime", "clock_gettime64", "gettimeofday",
		"rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack",
		"getpid", "gettid", "getrandom", "set_robust_list", "rseq",
	}, func(name string) bool {
		_, exists := machine.SyscallNames[name]
		return !exists
	})
	return seccomp.LoadFilter(seccomp.Filter{
		NoNewPrivs: true,
		Flag:       seccomp.FilterFlagTSync,
		Policy: seccomp.Policy{
			DefaultAction: seccomp.ActionErrno,
			Syscalls: []seccomp.SyscallGroup{
				{Action: seccomp.ActionAllow, Names: allowed},
				// A filter cannot read clone3's flags. ENOSYS makes a C library use clone.
				{Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS), Names: []string{"clone3"}},
				{Action: seccomp.ActionAllow, NamesWithCondtions: []seccomp.NameWithConditions{
					when(mmap, 1, seccomp.LessOrEqual, maxMappingBytes),
					when("clone", 0, seccomp.BitsSet, unix.CLONE_THREAD),  // threads, not processes
					when("tgkill", 0, seccomp.Equal, uint64(os.Getpid())), // the scheduler preempts by signal
				}},
			},
		},
	})
}

func when(name string, argument uint32, test seccomp.Operation, value uint64) seccomp.NameWithConditions {
	return seccomp.NameWithConditions{Name: name, Conditions: seccomp.ArgumentConditions{{Argument: argument, Operation: test, Value: value}}}
}
