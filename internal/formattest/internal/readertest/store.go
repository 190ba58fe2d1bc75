// Package readertest recovers a store by following docs/format.md. It shares no
// code with ledge, so that it fails if the two drift apart. It favours
// plainness over speed, and holds whole files in memory.
package readertest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/zeebo/xxh3"
)

// Store is the metadata recovered from some drives, and the way to their shards.
type Store struct {
	Pairs map[string]Pair

	// What the drives do not hold, and their owner must give.
	MasterKey   string
	CustomerKey []byte

	id     string
	keys   []storeKey
	opened map[uint32][]byte // store keys, since unwrapping one is slow
	drives map[uint64]fs.FS
}

// Pair is what a metadata key holds.
type Pair struct {
	Value    []byte
	Revision uint64
}

// Open reads the drives' labels and replays the journal.
func Open(drives []fs.FS) (*Store, error) {
	s, err := readLabels(drives)
	if err != nil {
		return nil, err
	}
	return s, s.replay()
}

func readLabels(drives []fs.FS) (*Store, error) {
	s := &Store{Pairs: map[string]Pair{}, opened: map[uint32][]byte{}, drives: map[uint64]fs.FS{}}
	for _, d := range drives {
		var label struct {
			Format, Drive uint64
			Store         string
			Keys          []storeKey
		}
		if err := readChecked(d, "ledge.json", &label); err != nil {
			return nil, err
		}
		if label.Format != 1 {
			return nil, fmt.Errorf("unknown format %d", label.Format)
		}
		s.id, s.keys, s.drives[label.Drive] = label.Store, append(s.keys, label.Keys...), d
	}
	return s, nil
}

func readChecked(d fs.FS, name string, into any) error {
	data, err := fs.ReadFile(d, name)
	if err != nil {
		return err
	}
	line, sum, _ := bytes.Cut(data, []byte("\n"))
	if string(sum) != fmt.Sprintf("%016x\n", xxh3.Hash(line)) {
		return errors.New(name + " fails its checksum")
	}
	return json.Unmarshal(line, into)
}
