package outbox

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/ledgestore/ledge/kvstore"
)

const purgeBatch = 1000 // events that one commit discards

// Head returns the first events of q that come after another, or for nil the
// very first. Starting late spares a scan the records that were just deleted.
func (o Outbox) Head(ctx context.Context, q Queue, after *Event, limit int) (events []*Event, err error) {
	from := q.key(eventRecord)
	c, err := o.meta.Scan(ctx, from)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	if after != nil {
		from = q.eventKey(after) + "\x00"
	}
	for c.Seek(from); c.Valid() && len(events) < limit; c.Next() {
		events = append(events, decodeEvent(c.Entry()))
	}
	return events, c.Err()
}

// Failure is the last thing that went wrong with a queue.
type Failure struct {
	Time    time.Time `json:"time"`
	Message string    `json:"message"`
	Private bool      `json:"private,omitempty"` // a script's exception, which may quote its secrets
}

// Settlement is what became of some events from Head.
type Settlement struct {
	Done    []*Event
	Retries map[*Event]time.Time // when each is due again
	Failure *Failure             // or nil, to keep the last one
}

// Settle records s. It fails with kvstore.ErrConflict, and changes nothing, if
// another has settled or purged any of the events first.
func (o Outbox) Settle(ctx context.Context, q Queue, s Settlement) error {
	var txn kvstore.Txn
	take := func(e *Event) {
		txn.IfRevision(q.eventKey(e), e.revision)
		txn.Delete(q.eventKey(e))
	}
	for _, e := range s.Done {
		take(e)
	}
	if len(s.Done) > 0 {
		txn.Add(q.key(countRecord), -int64(len(s.Done)))
	}
	for e, due := range s.Retries {
		take(e)
		again := *e
		again.Attempts, again.Due = e.Attempts+1, due
		txn.Put(q.eventKey(&again), again.encode())
	}
	if s.Failure != nil {
		value, err := json.Marshal(s.Failure)
		if err != nil {
			return err
		}
		txn.Put(q.key(failureRecord), value)
	}
	return o.meta.Commit(ctx, &txn)
}

// LastFailure returns what Settle last recorded for q, or nil.
func (o Outbox) LastFailure(ctx context.Context, q Queue) (f *Failure, err error) {
	entry, err := o.meta.Get(ctx, q.key(failureRecord))
	if errors.Is(err, kvstore.ErrNotFound) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(entry.Value, &f)
	}
	return f, err
}

// Purge discards as many events as q holds now, and returns their number.
func (o Outbox) Purge(ctx context.Context, q Queue) (purged int64, err error) {
	waiting, err := o.Count(ctx, q)
	for err == nil && purged < waiting {
		var events []*Event
		if events, err = o.Head(ctx, q, nil, int(min(purgeBatch, waiting-purged))); len(events) == 0 {
			break
		}
		if err = o.Settle(ctx, q, Settlement{Done: events}); err == nil {
			purged += int64(len(events))
		} else if errors.Is(err, kvstore.ErrConflict) {
			err = nil
		}
	}
	return purged, err
}

// Retire removes the last records of q, or fails with kvstore.ErrConflict if it is not empty.
func (o Outbox) Retire(ctx context.Context, q Queue) error {
	var txn kvstore.Txn
	txn.IfAtMost(q.key(countRecord), 0)
	txn.Delete(q.key(countRecord))
	txn.Delete(q.key(failureRecord))
	return o.meta.Commit(ctx, &txn)
}
