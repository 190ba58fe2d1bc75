package guard

// Overrun reports whether the turn has been interrupted. Native code that can
// run for long asks, since an interrupt only stops JavaScript.
func (g *Guard) Overrun() bool { return g.overrun.Load() }

// Account counts memory that is held outside Go's heap, or given back if bytes
// is negative, toward the limit.
func (g *Guard) Account(bytes int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.memory.outside += uint64(bytes)
}
