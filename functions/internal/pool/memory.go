package pool

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/guard"
	"github.com/ledgestore/ledge/functions/internal/host"
)

// relieve keeps the runners' memory within the budget. It evicts idle objects and
// stops idle runners, which fails no request, and then those at work, the largest
// first either way.
func (p *Pool) relieve() {
	type holder struct {
		runner *host.Runner
		host.Status
	}
	p.mu.Lock() // so that an idle runner stays idle
	defer p.mu.Unlock()
	var holders []holder
	excess := -p.budget
	for _, r := range p.runners() {
		thin(r, 0)
		if s := r.Status(); s.Footprint > 0 {
			holders, excess = append(holders, holder{r, s}), excess+s.Footprint
		}
	}
	for i := 0; i < len(holders) && excess > 0; i++ {
		holders[i].runner.Vacate(0)
		holders[i].InFlight = holders[i].runner.Status().InFlight
	}
	slices.SortFunc(holders, func(a, b holder) int {
		return cmp.Or(cmp.Compare(min(a.InFlight, 1), min(b.InFlight, 1)), cmp.Compare(b.Footprint, a.Footprint))
	})
	for ; excess > 0; holders = holders[1:] {
		holders[0].runner.Stop(fmt.Sprintf("%v of %d MB for all of the server's scripts", guard.ErrMemory, p.budget>>20))
		excess -= holders[0].Footprint
	}
}
