package pages

import (
	"context"
	"fmt"

	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore"
)

// MaxNameBytes is the longest name that is kept with an object.
const MaxNameBytes = 1024

// Head is all that is stored of an object, apart from its pages.
type Head struct {
	Size  uint32 // in pages
	Alarm Alarm
	Name  string // that its id was made from, if known
}

// Object is an entry of a listing.
type Object struct {
	ID ID
	Head
}

// stored reports whether the head needs a record. A name alone does not.
func (h Head) stored() bool { return h.Size > 0 || h.Alarm.Time != 0 }

func (h Head) encode() []byte {
	var w wire.Writer
	w.Uint(uint64(h.Size))
	w.Int(h.Alarm.Time)
	w.Int(h.Alarm.RetryAt)
	w.Uint(uint64(h.Alarm.Retries))
	w.Text(h.Name)
	return w
}

func decodeObject(e kvstore.Entry) (Object, error) {
	id, err := idOf(e.Key)
	if err != nil {
		return Object{}, err
	}
	r := wire.NewReader(e.Value)
	head := Head{Size: uint32(r.Uint()), Alarm: Alarm{Time: r.Int(), RetryAt: r.Int(), Retries: int(r.Int())}, Name: r.Text()}
	if err := r.Finish(); err != nil {
		return Object{}, fmt.Errorf("%w: the head of object %v: %w", kvstore.ErrCorrupt, id, err)
	}
	return Object{id, head}, nil
}

// replaceHead adds to txn what turns the head from into to, with the index of alarms.
func replaceHead(txn *kvstore.Txn, id ID, from, to Head) {
	if from == to {
		return
	}
	if from.Alarm.Time != 0 && from.Alarm != to.Alarm {
		txn.Delete(alarmKey(id, from.Alarm.Due()))
	}
	if to.Alarm.Time != 0 && from.Alarm != to.Alarm {
		txn.Put(alarmKey(id, to.Alarm.Due()), nil)
	}
	if to.stored() {
		txn.Put(id.key(heads), to.encode())
	} else {
		txn.Delete(id.key(heads))
	}
}

// Head returns an object's head without claiming it. It is zero if nothing is stored.
func (s *Store) Head(ctx context.Context, id ID) (Head, error) {
	entry, err := s.find(ctx, id.key(heads))
	if err != nil || entry.Revision == 0 {
		return Head{}, err
	}
	object, err := decodeObject(entry)
	return object.Head, err
}

// List returns up to limit objects of a namespace that have stored something,
// in the order of their ids, and after the one given unless that is nil.
func (s *Store) List(ctx context.Context, namespace uint64, after *[32]byte, limit int) ([]Object, error) {
	from := namespaceKey(heads, namespace)
	c, err := s.meta.Scan(ctx, from)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	if after != nil {
		from += string(after[:]) + "\x00"
	}
	var objects []Object
	for c.Seek(from); c.Valid() && len(objects) < limit; c.Next() {
		object, err := decodeObject(c.Entry())
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, c.Err()
}
