package guard

import "time"

// Renew raises the allowance of the running turn, which has begun a new event.
func (g *Guard) Renew(allowance time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.allowance = max(g.allowance, allowance)
}
