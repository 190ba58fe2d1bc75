package guard

import "runtime/debug"

// Rest makes an idle runner small. It is called between turns.
func (g *Guard) Rest() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.memory.worthCollecting() {
		debug.FreeOSMemory()
		g.hooks.Footprint(g.memory.footprint())
	}
	g.program.unmap()
}
