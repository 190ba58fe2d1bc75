package ledgetest

import (
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// A Network has two switches, so that clients still reach a node that is cut off.
// The test's own process is host 1 on both.
const (
	backSwitch  = 1 // 10.0.1.0/24: the nodes and the database
	frontSwitch = 2 // 10.0.2.0/24: the nodes and their clients
)

// Network is machines that are network namespaces. None has a name or a link
// to the real machine, and the kernel removes each with its last process.
type Network struct {
	t     *testing.T
	hosts map[*Server]int
	last  int // the highest host so far
}

// WithOwnNetwork runs a top-level test in a network namespace of its own. It needs ip and nsenter.
func WithOwnNetwork(t *testing.T, test func(*testing.T, *Network)) {
	inNamespace(t, syscall.CLONE_NEWNET, func(t *testing.T) {
		links, err := net.Interfaces()
		Must(t, err)
		for _, link := range links {
			if link.Flags&net.FlagUp != 0 {
				t.Fatalf("%s is up, so this namespace is not a new one", link.Name)
			}
		}
		n := &Network{t: t, hosts: map[*Server]int{}, last: 1}
		n.ip(nil, "link set dev lo up")
		for _, side := range []int{backSwitch, frontSwitch} {
			// Without an address of its own, a bridge changes it as ports come and go.
			n.ip(nil, "link add name switch%d address 02:00:00:00:00:0%[1]d up type bridge", side)
			n.ip(nil, "address add %s/24 dev switch%d", address(side, 1), side)
		}
		test(t, n)
	})
}

func address(side, host int) string { return fmt.Sprintf("10.0.%d.%d", side, host) }

func port(side, host int) string { return fmt.Sprintf("port%d-%d", side, host) }

// DatabaseHost is where the nodes reach a server that the test starts.
func (n *Network) DatabaseHost() string { return address(backSwitch, 1) }

// SpareHost is DatabaseHost for a server that is to vanish. After unplug, no
// packet reaches that address or leaves it.
func (n *Network) SpareHost() (host string, unplug func()) {
	n.last++
	host = address(backSwitch, n.last)
	n.ip(nil, "address add %s/24 dev switch%d", host, backSwitch)
	return host, func() { n.ip(nil, "address delete %s/24 dev switch%d", host, backSwitch) }
}

// OwnMachine is a step for Join that gives the node a namespace to itself.
func (n *Network) OwnMachine(s *Server) {
	holder := exec.Command("sleep", "infinity") // keeps the namespace between the node's starts
	holder.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	Must(s.t, holder.Start())
	s.t.Cleanup(func() {
		_ = holder.Process.Kill()
		_ = holder.Wait() // reports the kill
	})

	n.last++
	host := n.last
	n.hosts[s] = host
	s.host = address(frontSwitch, host)
	s.under = []string{"nsenter", "--net=/proc/" + strconv.Itoa(holder.Process.Pid) + "/ns/net"}
	s.AddFlags("--listen", s.host+":9000", "--admin-listen", s.host+":9001", "--cluster-listen", address(backSwitch, host)+":9002")

	n.ip(s.under, "link set dev lo up")
	for _, side := range []int{backSwitch, frontSwitch} {
		n.ip(nil, "link add name %s master switch%d up type veth peer name eth%[2]d netns %d", port(side, host), side, holder.Process.Pid)
		n.ip(s.under, "address add %s/24 dev eth%d", address(side, host), side)
		n.ip(s.under, "link set dev eth%d up", side)
	}
}

// Cut drops every packet between a node and the other nodes and the database.
// Its link stays up, so neither side is told.
func (n *Network) Cut(s *Server) { n.ip(nil, "link set dev %s nomaster", port(backSwitch, n.hosts[s])) }

// Mend undoes Cut.
func (n *Network) Mend(s *Server) {
	n.ip(nil, "link set dev %s master switch%d", port(backSwitch, n.hosts[s]), backSwitch)
}

func (n *Network) ip(under []string, format string, args ...any) {
	n.t.Helper()
	command := slices.Concat(under, []string{"ip"}, strings.Fields(fmt.Sprintf(format, args...)))
	if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		n.t.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, output)
	}
}
