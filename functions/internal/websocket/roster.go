package websocket

import (
	"maps"
	"math"
	"slices"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Roster is one instance's view of its object's hibernatable sockets.
//
// It is read from the server only as far as it is used, so waking costs the same
// with any number of sockets. What the instance knows is never replaced by what
// it reads later, since its own changes may still be waiting at the output gate.
type Roster struct {
	api  *API
	task *loop.Task

	known    map[int64]*Socket
	complete bool                 // known has them all
	settings *wire.RosterSettings // nil until first needed
	lastID   int64
}

// NewRoster returns the roster of the Durable Object that t is.
func (a *API) NewRoster(t *loop.Task) *Roster {
	return &Roster{api: a, task: t, known: map[int64]*Socket{}}
}

// DefineRoster gives DurableObjectState the methods of hibernation.
func DefineRoster[T any](c *js.Class[T], of func(*T) *Roster) {
	for name, method := range map[string]func(*Roster, js.Call) goja.Value{
		"acceptWebSocket":                      (*Roster).accept,
		"getWebSockets":                        (*Roster).list,
		"getTags":                              (*Roster).tagsOf,
		"setWebSocketAutoResponse":             (*Roster).setAutoResponse,
		"getWebSocketAutoResponse":             (*Roster).autoResponse,
		"getWebSocketAutoResponseTimestamp":    (*Roster).answeredAt,
		"setHibernatableWebSocketEventTimeout": (*Roster).setTimeout,
		"getHibernatableWebSocketEventTimeout": (*Roster).timeout,
	} {
		c.Method(name, func(this *T, call js.Call) goja.Value {
			r := of(this)
			if r.api.task() != r.task {
				panic(r.api.realm.NewError("Error", "Cannot perform I/O on behalf of a different Durable Object."))
			}
			return method(r, call)
		})
	}
}

func (r *Roster) query(first, last int64) *wire.RosterPage {
	var page wire.RosterPage
	r.api.realm.Must(r.task.CallSync(wire.CallRoster, &wire.RosterQuery{First: first, Last: last}, &page))
	if r.settings == nil {
		r.settings, r.lastID = new(page.Settings), max(page.LastID, wire.FirstRosterID)
	}
	return &page
}

// load makes sure of the settings and the last ID.
func (r *Roster) load() *wire.RosterSettings {
	if r.settings == nil {
		r.query(0, 0)
	}
	return r.settings
}

// revive returns the socket that a record describes.
func (r *Roster) revive(record *wire.SocketRecord) *Socket {
	s := r.known[record.ID]
	if s == nil {
		s = r.api.newSocket(r.task, record.ID)
		s.use, s.sentClose = hibernating, record.Closing
		record = record.Clone() // or it would pin the frame that it came in
		s.tags, s.attachment = record.Tags, record.Attachment
		r.known[s.id] = s
	}
	return s
}

func (r *Roster) accept(call js.Call) goja.Value {
	s, tags := r.api.Of(call.Argument(0)), r.api.tags(call.Argument(1))
	if s.use != unused || s.peer == nil || s.peer.use != unused || s.task != r.task {
		panic(r.api.realm.NewError("Error", "Can't call acceptWebSocket() on this WebSocket: "+
			"it must be from a WebSocketPair of this object's, of which neither end has been used."))
	}
	r.load()
	r.lastID++
	r.task.Send(wire.SocketHibernate, uint32(s.id), &wire.SocketRecord{ID: r.lastID, Tags: tags, Attachment: s.attachment})
	s.id, s.tags, r.known[r.lastID] = r.lastID, tags, s
	s.become(hibernating)
	return goja.Undefined()
}

func (a *API) tags(value goja.Value) (tags []string) {
	r := a.realm
	if goja.IsUndefined(value) {
		return nil
	}
	if _, ok := value.(*goja.Object); !ok {
		panic(r.NewTypeError("the tags must be an array of strings"))
	}
	r.ForOf(value, func(item goja.Value) bool {
		switch tag := item.String(); {
		case slices.Contains(tags, tag):
		case len(tag) > limits.SocketTagBytes:
			panic(r.NewError("Error", "the tag %.40q is longer than %d bytes", tag, limits.SocketTagBytes))
		case len(tags) == limits.SocketTags:
			panic(r.NewError("Error", "a Hibernatable WebSocket cannot have more than %d tags", limits.SocketTags))
		default:
			tags = append(tags, tag)
		}
		return true
	})
	return tags
}

func (r *Roster) list(call js.Call) goja.Value {
	for first := int64(0); !r.complete; {
		page := r.query(first, math.MaxInt64)
		for _, record := range page.Records {
			first = r.revive(&record).id + 1
		}
		r.complete = !page.More
	}
	all, tag := goja.IsUndefined(call.Argument(0)), call.Argument(0).String()
	var objects []any
	for _, id := range slices.Sorted(maps.Keys(r.known)) {
		if s := r.known[id]; all || slices.Contains(s.tags, tag) {
			objects = append(objects, s.Object)
		}
	}
	return r.api.realm.NewArray(objects...)
}

func (r *Roster) tagsOf(call js.Call) goja.Value {
	s := r.api.Of(call.Argument(0))
	if s.use != hibernating {
		panic(r.api.realm.NewError("Error", "a WebSocket has tags only once it is given to acceptWebSocket()"))
	}
	return r.api.realm.NewStrings(s.tags...)
}
