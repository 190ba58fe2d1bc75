package clustertest

import (
	"net"
	"sync"
)

// gate is a listener that can drop its connections and turn new ones away.
type gate struct {
	net.Listener
	mu    sync.Mutex
	shut  bool
	conns []net.Conn
}

func (g *gate) Accept() (net.Conn, error) {
	conn, err := g.Listener.Accept()
	if err == nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.conns = append(g.conns, conn)
		g.enforce()
	}
	return conn, err
}

func (g *gate) set(shut bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.shut = shut
	g.enforce()
}

func (g *gate) enforce() {
	if g.shut {
		for _, conn := range g.conns {
			_ = conn.Close() // it may be closed already
		}
		g.conns = nil
	}
}
