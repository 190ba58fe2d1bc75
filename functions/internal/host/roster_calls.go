package host

import (
	"maps"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/wspipe"
)

// ownRoster returns the roster of the object that x is. The lock is held.
func (x *Exchange) ownRoster() (*roster, error) {
	if x.resident == nil {
		return nil, violation("only an object has a roster")
	}
	if x.webSockets.roster == nil {
		x.webSockets.roster = x.resident.Rosters.join(&x.resident.Residence, true)
	}
	return x.webSockets.roster, nil
}

// changeRoster takes a frame that needs no answer. The lock is held.
func (x *Exchange) changeRoster(f wire.Frame) error {
	r, err := x.ownRoster()
	if err != nil {
		return err
	}
	if f.Kind == wire.SocketConfigure {
		return r.configure(f.Payload)
	}
	record := new(wire.SocketRecord)
	if err := wire.Decode(f.Payload, record); err != nil {
		return err
	}
	if len(record.Attachment) > limits.AttachmentBytes || slices.ContainsFunc(record.Tags, func(tag string) bool { return len(tag) > limits.SocketTagBytes }) {
		return violation("a socket's record is too large")
	}
	if f.Kind == wire.SocketAttach {
		r.update(record.ID, func(m *member) { m.record.Attachment = record.Attachment })
		return nil
	}
	h, err := x.find(f.ID)
	if err != nil {
		return err
	}
	end, ok := h.body.(*wspipe.End)
	if !ok {
		return violation("handle %d is not an unused socket", f.ID)
	}
	if err = r.add(end, record); err == nil {
		delete(x.handles, f.ID)
	}
	return err
}

func (r *roster) configure(payload []byte) error {
	var m wire.RosterSettings
	if err := wire.Decode(payload, &m); err != nil {
		return err
	}
	if max(len(m.Request), len(m.Response)) > limits.AutoResponseBytes {
		return violation("an auto-response is too large")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.settings = m
	return nil
}

// update changes a member, unless it has left.
func (r *roster) update(id int64, change func(*member)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m := r.members[id]; m != nil {
		change(m)
	}
}

func (r *roster) send(piece *wire.SocketMessage) {
	r.update(piece.Socket, func(m *member) {
		m.record.Closing = m.record.Closing || piece.Kind == wspipe.Close
		m.end.Send(piece.Message, piece.More)
		if m.sending = piece.More; !m.sending {
			for ; m.owed > 0; m.owed-- {
				r.autoRespond(m)
			}
		}
	})
}

func (x *Exchange) prepareRoster(payload []byte) (job, error) {
	var q wire.RosterQuery
	if err := wire.Decode(payload, &q); err != nil {
		return nil, err
	}
	r, err := x.ownRoster()
	return func() (wire.Message, error) { return r.page(q), nil }, err
}

func (r *roster) page(q wire.RosterQuery) *wire.RosterPage {
	r.mu.Lock()
	defer r.mu.Unlock()
	page := &wire.RosterPage{Settings: r.settings, LastID: r.lastID}
	ids := []int64{q.First}
	if q.First != q.Last {
		ids = slices.Sorted(maps.Keys(r.members))
	}
	size := 0
	for _, id := range ids {
		m := r.members[id]
		if id < q.First || id > q.Last || m == nil || m.ended {
			continue
		}
		if page.More = size > wire.ChunkBytes; page.More {
			break
		}
		page.Records = append(page.Records, m.record)
		size += m.record.Size()
	}
	return page
}
