package drive

import (
	"errors"
	"fmt"
)

// Identity is what never changes about a store.
type Identity struct {
	Store  string `json:"store"`
	Parity int    `json:"parity"`
}

// Standing is what a machine's folders hold.
type Standing int

// The standings, in the order that a machine can pass through them.
const (
	Blank     Standing = iota
	Alone              // a store with its own metadata
	Clustered          // one node's part of a store
)

// Inspect says what the folders hold, and changes nothing. For blank ones it
// returns the identity that a new cluster made of them should have.
func Inspect(cfg Config) (Identity, Standing, error) {
	s, err := newSet(cfg)
	if err != nil {
		return Identity{}, Blank, err
	}
	found := survey{set: s}
	defer found.release()
	if err := found.runForCluster(cfg); err != nil {
		return Identity{}, Blank, err
	}
	id := Identity{found.roster.Store, found.roster.Parity}
	switch {
	case found.roster.Clustered:
		return id, Clustered, nil
	case found.roster.Ready:
		return id, Alone, nil
	case cfg.Parity == DefaultParity: // never zero, with which no node could be spared
		return Identity{newStoreID(), max(1, parityFor(len(found.folders)))}, Blank, nil
	case cfg.Parity < 0 || cfg.Parity+maxDataShards > MaxDrives:
		return id, Blank, fmt.Errorf("parity %d is out of range: it must be from 0 to %d", cfg.Parity, MaxDrives-maxDataShards)
	}
	return Identity{newStoreID(), cfg.Parity}, Blank, nil
}

func (v *survey) runForCluster(cfg Config) error {
	paths, err := v.set.checkPaths(cfg.Paths)
	if err == nil {
		err = v.run(paths)
	}
	switch {
	case err != nil:
		return err
	case v.roster.Restoring:
		return ErrHalfRestored
	case cfg.Edge && (len(paths) > 0 || v.roster.hasDrives()):
		return errors.New("an edge node has no drives: give it no --drive, and a data folder that remembers none")
	case !v.roster.Ready:
		return v.requireBlank()
	}
	return nil
}
