package durable

// Live returns how many objects are awake.
func (d *Directory) Live() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.instances)
}
