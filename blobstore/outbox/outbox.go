// Package outbox keeps the events that await delivery.
//
// An event is added by the commit that makes its change, and removed only after
// its target has taken it. So no change goes unannounced, none is announced that
// did not happen, and a crash can only repeat a delivery. Each rule of a bucket
// has a queue of its own, in the order in which its events are due.
package outbox

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// MaxBacklog bounds a queue. At the bound the change is refused, as the only
// other choice is to lose its event.
const MaxBacklog = 100_000

// Each is followed by a bucket's id, a rule's id and a zero byte.
const (
	countRecord   = keyspace.Event + "n"
	failureRecord = keyspace.Event + "f"
	eventRecord   = keyspace.Event + "q" // + when it is due + its sequence
)

// ErrFull means that a change was refused, because its event would not fit.
var ErrFull = fmt.Errorf("%w: too many events await delivery", kvstore.ErrBusy)

// Queue names the events of one rule.
type Queue struct {
	Bucket uint64 // its id
	Rule   string // its id, which has no zero byte
}

func (q Queue) key(record string) string { return ids.Key(record, q.Bucket, q.Rule+"\x00") }

func queueOf(countKey string) Queue {
	const ruleStart = len(countRecord) + ids.Bytes
	return Queue{Bucket: ids.Last(countKey[:ruleStart]), Rule: strings.TrimSuffix(countKey[ruleStart:], "\x00")}
}

// Outbox is all the queues of a store. It has no state of its own.
type Outbox struct{ meta *kvstore.Store }

// New returns the outbox in meta.
func New(meta *kvstore.Store) Outbox { return Outbox{meta} }

// Add makes txn add e to q, on condition that there is still room.
func (o Outbox) Add(ctx context.Context, txn *kvstore.Txn, q Queue, e *Event) error {
	waiting, err := o.Count(ctx, q)
	if err != nil {
		return err
	}
	if waiting >= MaxBacklog {
		return fmt.Errorf("%w: the notification rule %q of %s has %d; repair its target, or purge or remove the rule", ErrFull, q.Rule, e.Bucket, waiting)
	}
	count := q.key(countRecord)
	txn.IfAtMost(count, MaxBacklog-1)
	txn.Add(count, 1)
	txn.Put(q.eventKey(e), e.encode())
	return nil
}

// Count returns how many events q holds.
func (o Outbox) Count(ctx context.Context, q Queue) (int64, error) {
	entry, err := o.meta.Get(ctx, q.key(countRecord))
	if errors.Is(err, kvstore.ErrNotFound) {
		err = nil
	}
	return kvstore.Counter(entry.Value), err
}

// Each calls fn with every queue that has not been retired, and its length.
func (o Outbox) Each(ctx context.Context, fn func(q Queue, waiting int64)) error {
	return o.meta.Each(ctx, countRecord, func(entry kvstore.Entry) error {
		fn(queueOf(entry.Key), kvstore.Counter(entry.Value))
		return nil
	})
}

// Backlog returns how many events all queues hold together.
func (o Outbox) Backlog(ctx context.Context) (total int64, err error) {
	err = o.Each(ctx, func(_ Queue, waiting int64) { total += waiting })
	return total, err
}

// Watch calls fn with each queue whose length changes, under the terms of kvstore's Watch.
func (o Outbox) Watch(fn func(Queue)) (stop func()) {
	return o.meta.Watch(countRecord, func(key string) { fn(queueOf(key)) })
}
