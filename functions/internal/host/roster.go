package host

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/wspipe"
)

// roster is the sockets of one object. It lasts while it has any, or while the
// object is awake and has used it.
type roster struct {
	home    *Rosters
	address Address
	object  Target
	events  chan struct{} // holds a token for each that is on its way
	users   int           // sockets and instances, under home's lock

	mu       sync.Mutex
	members  map[int64]*member
	lastID   int64
	settings wire.RosterSettings
}

// member is a socket in a roster.
type member struct {
	end    *wspipe.End
	record wire.SocketRecord
	ended  bool // its last event has left, though the object may still answer that

	sending bool // the object is between two pieces of a message
	owed    int  // auto-responses that wait for its end
}

func (r *roster) addUsers(n int) {
	r.home.mu.Lock()
	defer r.home.mu.Unlock()
	if r.users += n; r.users == 0 {
		delete(r.home.all, r.address)
	}
}

// leaveRoster is called as an exchange is about to end, under its lock. An object
// that had nothing to lose keeps its sockets. Any other may owe them an answer.
func (x *Exchange) leaveRoster(cause error) {
	if x.resident == nil {
		return
	}
	r := x.webSockets.roster
	if r == nil {
		r = x.resident.Rosters.join(&x.resident.Residence, false)
	}
	if r == nil {
		return
	}
	if !errors.Is(cause, errEvicted) && !x.idle() {
		r.restart("the Durable Object was reset")
	}
	r.addUsers(-1)
}

func (r *roster) add(end *wspipe.End, record *wire.SocketRecord) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if record.ID <= max(r.lastID, wire.FirstRosterID) {
		return violation("invalid roster ID %d", record.ID)
	}
	m := &member{end: end, record: *record}
	r.members[record.ID], r.lastID = m, record.ID
	r.addUsers(1)
	end.Listen(func(message wspipe.Message) { r.receive(m, message) })
	return nil
}

// restart ends every socket with the code that tells a client to connect again.
func (r *roster) restart(reason string) {
	r.mu.Lock()
	all := slices.Collect(maps.Values(r.members))
	r.mu.Unlock()
	for _, m := range all {
		r.expel(m, wspipe.CodeRestart, reason)
	}
}

// expel ends a socket without telling the object.
func (r *roster) expel(m *member, code int, reason string) {
	m.end.Send(wspipe.Message{Kind: wspipe.Broken, Code: code, Data: []byte(reason)}, false)
	r.remove(m)
}

func (r *roster) remove(m *member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.members[m.record.ID] == m {
		delete(r.members, m.record.ID)
		m.ended = true
		_ = m.end.Close() // it cannot fail
		r.addUsers(-1)
	}
}
