package wire

import (
	"time"

	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

// Message is a frame's payload. One method lists its fields for encoding and
// decoding alike, so that the two cannot disagree.
type Message interface{ fields(c *codec) }

// Place says where a body's bytes are.
type Place uint8

// The places of a body.
const (
	NoBody   Place = iota
	Inline         // in Data
	InServer       // behind the handle ID, which CallRead reads
	InRunner       // behind the stream ID, which Pull reads
)

// Body refers to the bytes of a request or a response.
type Body struct {
	Place  Place
	ID     uint32
	Length int64 // or web.UnknownLength
	Data   []byte
}

func (m *Body) fields(c *codec) {
	number(c, &m.Place)
	number(c, &m.ID)
	number(c, &m.Length)
	c.bytes(&m.Data)
}

// Entry is the export that is to answer an event.
type Entry struct {
	Name   string // or "" for the default
	Props  []byte // its ctx.props, or empty
	Cloned bool   // Props is a structured clone, and not JSON
}

func (m *Entry) fields(c *codec) {
	c.string(&m.Name)
	c.bytes(&m.Props)
	c.bool(&m.Cloned)
}

// Request is a request to a script, or one that it makes.
type Request struct {
	Method, URL string
	Header      web.Header
	Body        Body
	Bucket      *invoke.BucketEvent
	CF          []byte // request.cf in JSON, or empty
	Entry       Entry
}

func (m *Request) fields(c *codec) {
	c.string(&m.Method)
	c.string(&m.URL)
	c.header(&m.Header)
	m.Body.fields(c)
	c.bytes(&m.CF)
	m.Entry.fields(c)
	if optional(c, &m.Bucket) {
		c.string(&m.Bucket.Bucket)
		c.string(&m.Bucket.Key)
		c.string(&m.Bucket.Operation)
		c.string(&m.Bucket.Caller)
		c.bool(&m.Bucket.Bound)
	}
}

// Response is a script's answer, or an answer to it.
type Response struct {
	Status     int
	StatusText string
	Header     web.Header
	Body       Body

	// Encoded means that Body is already in its Content-Encoding, as with encodeBody: "manual".
	Encoded bool
}

func (m *Response) fields(c *codec) {
	number(c, &m.Status)
	c.string(&m.StatusText)
	c.header(&m.Header)
	m.Body.fields(c)
	c.bool(&m.Encoded)
}

// Chunk is a piece of a body or a program.
type Chunk struct {
	Data  []byte
	Last  bool
	Error string // if set, the body ends here, broken
}

func (m *Chunk) fields(c *codec) {
	c.bytes(&m.Data)
	c.bool(&m.Last)
	c.string(&m.Error)
}

// Settings are what a program runs under.
type Settings struct {
	CPU     time.Duration
	Env     []Member
	Classes []Member // the exports that have Durable Objects
	BuiltIn bool     // the program is the server's own

	CompatibilityDate  string
	CompatibilityFlags []string
}

func (m *Settings) fields(c *codec) {
	number(c, &m.CPU)
	c.string(&m.CompatibilityDate)
	c.strings(&m.CompatibilityFlags)
	c.bool(&m.BuiltIn)
	c.members(&m.Classes)
	c.members(&m.Env)
}

func (c *codec) members(list *[]Member) {
	if n := c.count(len(*list)); c.decoding && n > 0 {
		*list = make([]Member, n)
	}
	for i := range *list {
		m := &(*list)[i]
		c.string(&m.Name)
		number(c, &m.Kind)
		c.bytes(&m.JSON)
		number(c, &m.Namespace)
	}
}

// Cost is what running JavaScript took.
type Cost struct{ CPU time.Duration }

func (m *Cost) fields(c *codec) { number(c, &m.CPU) }

// Text is an error's message.
type Text struct{ Text string }

func (m *Text) fields(c *codec) { c.string(&m.Text) }
