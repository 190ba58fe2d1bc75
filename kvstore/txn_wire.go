package kvstore

import (
	"fmt"

	"github.com/ledgestore/ledge/internal/wire"
)

// encode leaves out Frees and Grows, which mean nothing to a shared store.
func (t *Txn) encode() []byte {
	w := make(wire.Writer, 0, t.size)
	w.Uint(uint64(len(t.conditions)))
	for _, c := range t.conditions {
		w.Text(c.key)
		w.Uint(uint64(c.test))
		w.Uint(uint64(c.revision))
		w.Uint(uint64(c.limit))
	}
	w.Uint(uint64(len(t.mutations)))
	for _, m := range t.mutations {
		w.Text(m.key)
		w.Uint(uint64(m.action))
		w.Bytes(m.value)
		w.Uint(uint64(m.delta))
	}
	w.Uint(uint64(len(t.tracks)))
	for _, track := range t.tracks {
		w.Text(track.counter)
		w.Text(track.course)
		w.Uint(uint64(track.at))
	}
	w.Uint(uint64(len(t.leases)))
	for _, lease := range t.leases {
		w.Text(lease.Name)
		w.Text(lease.Token)
	}
	return w
}

// decodeTxn returns a transaction that aliases request, and is held to the usual limits.
func decodeTxn(request []byte) (*Txn, error) {
	t, in := new(Txn), wire.NewReader(request)
	each := func(step func()) {
		for n := in.Count(); n > 0 && in.Err() == nil && t.err == nil && t.size <= 2*MaxTxnBytes; n-- {
			step()
		}
	}
	each(func() {
		t.require(condition{key: in.Text(), test: test(in.AtMost(uint64(atMost))), revision: Revision(in.Uint()), limit: int64(in.Uint())})
	})
	each(func() {
		t.mutate(mutation{key: in.Text(), action: action(in.AtMost(uint64(add))), value: in.Bytes(), delta: int64(in.Uint())})
	})
	each(func() { t.Track(in.Text(), in.Text(), int64(in.Uint())) })
	each(func() { t.IfHeld(Lease{Name: in.Text(), Token: in.Text()}) })
	if t.err != nil {
		return nil, t.err
	}
	if err := in.Finish(); err != nil {
		return nil, fmt.Errorf("a relayed transaction: %w", err)
	}
	return t, nil
}
