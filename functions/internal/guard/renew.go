package guard

import "time"

// Renew replaces the allowance of the running turn, which has begun a new event.
func (g *Guard) Renew(allowance time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.allowance = allowance
}
