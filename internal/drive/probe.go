package drive

import (
	"errors"
	"io"
	"sync"
	"syscall"
	"time"
)

const (
	probeInterval = time.Second

	// In probes: the longest that a drive is kept out, and how long it must then
	// work for its failures to be forgotten.
	maxProbation = 512
)

// probation keeps a drive out for twice as long each time that it fails again
// soon. A drive can pass a probe and still fail real work, which stalls everyone.
type probation struct{ sentence, waited, healthy int }

func (p *probation) served() bool {
	p.waited++
	return p.waited > p.sentence
}

func (p *probation) readmitted() { *p = probation{sentence: min(2*p.sentence+1, maxProbation)} }

func (p *probation) passed() {
	if p.healthy++; p.healthy > maxProbation {
		*p = probation{}
	}
}

func (s *Set) watch() {
	tick := time.NewTicker(probeInterval)
	defer tick.Stop()
	for {
		select {
		case <-s.stop:
			return
		case <-tick.C:
			s.Probe()
			s.LoadBallast()
		}
	}
}

// Probe looks at every drive. It takes one that has vanished offline, and
// brings one that works again back.
func (s *Set) Probe() {
	if s.cluster != nil {
		var others sync.WaitGroup
		defer others.Wait()
		others.Go(func() { _ = s.Refresh() }) // or again at the next probe
		others.Go(func() { s.probeRemote(func(*Drive) bool { return true }) })
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.probe(false)
	if s.behind {
		_ = s.publish(s.roster) // or again at the next probe
	}
}

func (s *Set) probe(pardon bool) {
	_ = All(s.Own(), func(d *Drive) error { // each drive keeps its own fault
		if d.Online() {
			d.probation.passed()
			d.check()
		} else if d.probation.served() || pardon || !d.verified.Load() {
			d.revive(s.roster)
		}
		return nil
	})
}

// identify checks that the folder is still this drive.
func (d *Drive) identify() error {
	l, err := guard(d, func() (label, error) { return readLabel(d.set.fs, d.Path) })
	if err == nil && (l.Store != d.set.store || l.Drive != d.ID) {
		err = errForeign
	}
	if errors.Is(err, errAbsent) || errors.Is(err, errForeign) {
		d.hold(nil)
	}
	return err
}

func (d *Drive) check() {
	err := d.identify()
	if err == nil {
		_, err = d.measure()
	}
	if err != nil && !errors.Is(err, syscall.EMFILE) && !errors.Is(err, syscall.ENFILE) {
		d.fail(err)
	}
}

// revive brings a drive back if it is itself, and takes a synced write. A
// drive that we have held all along needs only the write, which mends its label.
func (d *Drive) revive(r roster) {
	err := d.identify()
	if errors.Is(err, ErrCorrupt) && d.verified.Load() {
		err = nil
	}
	if err == nil && !d.verified.Load() {
		var lock io.Closer
		lock, err = guard(d, func() (io.Closer, error) { return d.set.fs.Lock(d.Path) })
		d.hold(lock)
	}
	if err == nil {
		if err = d.change(func() error { return furnish(d.set.fs, d.Path, d.ID, r) }); errors.Is(err, ErrNoSpace) {
			err = nil // a full drive still reads
		}
	}
	if err == nil {
		_, err = d.measure()
	}
	if err != nil {
		d.fail(err)
		return
	}
	d.readmit()
}

func (d *Drive) readmit() {
	d.probation.readmitted()
	d.fault.Store(nil)
	d.set.changes.Add(1)
	d.set.log.Info("drive is back online", "drive", d.String())
}
