package target

import "time"

const sampleInterval = 20 * time.Millisecond

// Watch samples the process's memory until finish is called, which returns the peaks.
func (p Process) Watch() (finish func() (Memory, error)) {
	var peak Memory
	raise := func() error {
		now, err := p.Memory()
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
