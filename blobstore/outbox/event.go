package outbox

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/internal/notify"
	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore"
)

// Event is one change that one rule has to announce. It holds all that its
// message needs, since it can outlive its object, its rule and its bucket.
type Event struct {
	Sequence uint64 // unique to the change, and rising for a key
	Kind     notify.Kind
	Time     time.Time
	Target   notify.Target // the rule's at the time

	Bucket, Owner      string
	Key, Version, ETag string
	Size               int64

	Principal, Client, RequestID string
	Depth                        int

	Attempts int // that have failed
	Due      time.Time

	Damage error // if its record cannot be decoded; it can then only be settled

	revision kvstore.Revision
}

func (q Queue) eventKey(e *Event) string {
	return ids.Key(ids.Key(q.key(eventRecord), uint64(e.Due.UnixMilli()), ""), e.Sequence, "")
}

func (e *Event) texts() []*string {
	return []*string{
		(*string)(&e.Kind), (*string)(&e.Target), &e.Bucket, &e.Owner, &e.Key, &e.Version, &e.ETag, &e.Principal, &e.Client, &e.RequestID,
	}
}

func (e *Event) encode() []byte {
	w := make(wire.Writer, 0, 256)
	w.Int(e.Time.UnixMilli())
	w.Int(e.Size)
	w.Int(int64(e.Depth))
	w.Int(int64(e.Attempts))
	for _, text := range e.texts() {
		w.Text(*text)
	}
	return w
}

func decodeEvent(entry kvstore.Entry) *Event {
	in := wire.NewReader(entry.Value)
	e := &Event{
		Time: time.UnixMilli(in.Int()).UTC(), Size: in.Int(), Depth: int(in.Int()), Attempts: int(in.Int()),
		Sequence: ids.Last(entry.Key), revision: entry.Revision,
		Due: time.UnixMilli(int64(binary.BigEndian.Uint64([]byte(entry.Key[len(entry.Key)-2*ids.Bytes:])))),
	}
	for _, text := range e.texts() {
		*text = in.Text()
	}
	if err := in.Finish(); err != nil {
		e.Damage = fmt.Errorf("%w: event %X: %w", kvstore.ErrCorrupt, e.Sequence, err)
	}
	return e
}
