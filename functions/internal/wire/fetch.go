package wire

import "github.com/ledgestore/ledge/internal/web"

// Ticket is a request's own number for one of its fetches.
type Ticket struct{ ID uint32 }

func (m *Ticket) fields(c *codec) { number(c, &m.ID) }

// Subrequest is one hop of a fetch. The runner follows redirects, so the server
// counts and checks each like any other.
type Subrequest struct {
	Request
	Ticket  Ticket
	Binding string // a Fetcher, or "" for the global fetch
	Props   []byte // ctx.props as a structured clone, if Binding is a member of ctx.exports
	Raw     bool   // leave the answer's Content-Encoding in place

	Object *ObjectRef // where a stub's fetch goes, whatever Binding says
}

func (m *Subrequest) fields(c *codec) {
	m.Request.fields(c)
	m.Ticket.fields(c)
	c.string(&m.Binding)
	c.props(&m.Props)
	c.bool(&m.Raw)
	if optional(c, &m.Object) {
		m.Object.fields(c)
	}
}

// CacheBinding names the Cache API, which every script has. Neither a member of
// env nor an AttachedBinding can have such a name.
const CacheBinding = "\x00caches"

// The methods of the CacheBinding. Each takes CacheArgs.
const (
	CacheMatch  = "match"  // with the request's headers; returns CacheHead or null, and a body
	CachePut    = "put"    // with the response's head and body
	CacheDelete = "delete" // returns whether there was an entry
)

// CacheKey names an entry.
type CacheKey struct {
	Cache string `json:",omitempty"`
	Named bool   `json:",omitempty"` // false for caches.default
	URL   string
}

// CacheHead is a response without its body.
type CacheHead struct {
	Status     int
	StatusText string
	Header     web.Header
}

// CacheArgs is a key, and as much of a head as the method needs.
type CacheArgs struct {
	CacheKey
	CacheHead
	Encoded bool // the body already has its Content-Encoding
}
