package target

import "time"

const sampleInterval = 20 * time.Millisecond

// Watch samples the process's memory until finish is called, which returns the peaks.
// They include the anonymous memory of the children that it has now.
func (p Process) Watch() (finish func() (Memory, error)) {
	var peak Memory
	children := p.Children()
	raise := func() error {
		now, err := p.Memory()
		for _, child := range children {
			more, _ := child.Memory() // it may have ended
			now = Memory{Anonymous: now.Anonymous + more.Anonymous, Resident: now.Resident + more.Anonymous}
		}
		peak = Memory{Anonymous: max(peak.Anonymous, now.Anonymous), Resident: max(peak.Resident, now.Resident)}
		return err
	}
	stop, stopped := make(chan struct{}), make(chan error, 1)
	go func() {
		err := raise()
		for last := false; err == nil && !last; err = raise() {
			select {
			case <-stop:
				last = true
			case <-time.After(sampleInterval):
			}
		}
		stopped <- err
	}()
	return func() (Memory, error) {
		close(stop)
		err := <-stopped
		return peak, err
	}
}
