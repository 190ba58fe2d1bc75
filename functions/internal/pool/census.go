package pool

// Census returns how many runners hold a script, and their footprints together.
func (p *Pool) Census() (runners, footprint int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, v := range p.versions {
		for _, r := range v.runners {
			runners, footprint = runners+1, footprint+r.Status().Footprint
		}
	}
	return runners, footprint
}
