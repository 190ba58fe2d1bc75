package segment

import (
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/reedsolomon"
	"github.com/zeebo/xxh3"
	"golang.org/x/sync/semaphore"

	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/internal/drive"
)

var errDriveGone = errors.New("its drive has left the store")

// Store does the file I/O of segments. It keeps no record of which exist.
type Store struct {
	drives    *drive.Set
	storeSeed uint64
	buffers   *buffer.Pool
	files     fileCache
	lag       lag
	farChunks *semaphore.Weighted
	damaged   func(segment uint64)

	mu     sync.Mutex
	codecs map[[2]int]reedsolomon.Encoder
}

// NewStore returns a Store that calls damaged whenever a read finds a bad shard
// on a healthy drive.
func NewStore(drives *drive.Set, buffers *buffer.Pool, damaged func(segment uint64)) *Store {
	return &Store{
		drives:    drives,
		storeSeed: xxh3.HashString(drives.Store()),
		buffers:   buffers,
		files:     newFileCache(),
		lag:       lag{late: map[string]int{}},
		farChunks: semaphore.NewWeighted(maxFarChunks),
		damaged:   damaged,
		codecs:    map[[2]int]reedsolomon.Encoder{},
	}
}

func (s *Store) codec(l Layout) (reedsolomon.Encoder, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	shape := [2]int{l.K, l.M()}
	if codec, ok := s.codecs[shape]; ok {
		return codec, nil
	}
	// A stripe fits the cache, where one goroutine beats several.
	codec, err := reedsolomon.New(l.K, l.M(), reedsolomon.WithMaxGoroutines(1))
	if err != nil {
		return nil, fmt.Errorf("segment %x: %w", l.ID, err)
	}
	s.codecs[shape] = codec
	return codec, nil
}

// online returns the shard's drive if it is healthy, and otherwise nil.
func (s *Store) online(l Layout, shard int) *drive.Drive {
	if d := s.drives.Drive(l.Drives[shard]); d != nil && d.Online() {
		return d
	}
	return nil
}

// Rows returns the length in blocks of the segment's longest shard.
func (s *Store) Rows(l Layout) (rows int64) {
	for shard := range l.Drives {
		if f, err := s.open(l, shard); err == nil {
			size, _ := f.Size() // a shard that cannot say counts as empty
			rows = max(rows, (size+BlockBytes-1)/BlockBytes)
			s.files.release(f)
		}
	}
	return rows
}

// Close closes the files that reads left open.
func (s *Store) Close() { s.files.shrink(0) }
