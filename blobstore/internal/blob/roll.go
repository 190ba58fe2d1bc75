package blob

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ledgestore/ledge/internal/cluster"
)

const (
	rollService = "blobs/roll"
	rollTimeout = 10 * time.Second // a packer may have to finish a stripe first

	// lapseGrace is how long a node without a lease keeps its segments. When the
	// database fails over all leases lapse, and no upload should end for that.
	lapseGrace = 5 * time.Second
)

// question is what the leader asks every live node, itself included.
type question struct {
	Leader    string   `json:"leader"`
	Leave     uint64   `json:"leave,omitempty"`     // write no more to this segment
	Retiring  bool     `json:"retiring,omitempty"`  // place no more segments on drives that are retiring
	Condemned []uint64 `json:"condemned,omitempty"` // which of these are being read?
}

type answer struct {
	Writing []uint64 `json:"writing,omitempty"`
	Reading []uint64 `json:"reading,omitempty"`
	Frozen  uint64   `json:"frozen,omitempty"`  // the newest segment that a backup holds
	Damaged []uint64 `json:"damaged,omitempty"` // found since the last answer
}

// roll is the answers together. On a single machine it is empty.
type roll struct {
	writing, reading map[uint64]bool
	frozen           uint64
	partial          bool // some node has not answered, and may be using anything
}

// mayWrite is good only for a segment that was recorded before the roll call.
func (r roll) mayWrite(id uint64) bool { return r.partial || r.writing[id] }

// mayRead is good only for a segment that was asked about.
func (r roll) mayRead(id uint64) bool { return r.partial || r.reading[id] || id <= r.frozen }

// callRoll returns a roll that can be relied on even after an error.
func (s *Store) callRoll(ctx context.Context, q question) (roll, error) {
	if s.cluster == nil {
		return roll{}, nil
	}
	q.Leader = s.cluster.Self().ID
	request, err := json.Marshal(q)
	if err != nil {
		return roll{partial: true}, err
	}
	ctx, cancel := context.WithTimeout(ctx, rollTimeout)
	defer cancel()
	replies, err := s.cluster.Ask(ctx, rollService, request)
	r := roll{writing: map[uint64]bool{}, reading: map[uint64]bool{}}
	for _, reply := range replies {
		var a answer
		err = errors.Join(err, json.Unmarshal(reply, &a))
		for _, id := range a.Writing {
			r.writing[id] = true
		}
		for _, id := range a.Reading {
			r.reading[id] = true
		}
		for _, id := range a.Damaged {
			s.mender.damaged.add(id)
		}
		r.frozen = max(r.frozen, a.Frozen)
	}
	if err != nil {
		return roll{partial: true}, fmt.Errorf("ask the nodes which segments they use: %w", err)
	}
	r.partial = s.team.absent.note(s.cluster.Members(), replies)
	return r, nil
}

// absentees is the members that have no lease, and since when this leader knows it.
type absentees struct {
	mu    sync.Mutex
	since map[string]time.Time
}

func (a *absentees) reset() { a.note(nil, nil) }

// note reports whether any member that gave no reply is still within its grace.
func (a *absentees) note(members []cluster.Member, replies map[string][]byte) (awaited bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	before := a.since
	a.since = map[string]time.Time{}
	for _, m := range members {
		if _, replied := replies[m.ID]; replied {
			continue
		}
		since, known := before[m.ID]
		if !known {
			since = time.Now()
		}
		a.since[m.ID], awaited = since, awaited || time.Since(since) < lapseGrace
	}
	return awaited
}
