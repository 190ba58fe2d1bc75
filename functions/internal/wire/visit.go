package wire

import "time"

// A visit is an event sent into a request that is already alive, as a Durable
// Object is. Its frame's ID numbers it, and one Answer or Refuse ends it. Numbers
// rise, and have the bit Traced set if a tail is listening. A Log may bear one.

// From the server.
const (
	Wake       Kind = iota + 16 // Waking: begin an object's task, which lasts until Abort or Fail
	VisitFetch                  // ObjectRequest, answered with a Response
	VisitAlarm                  // Alarm, answered with nothing
	Refused                     // Fault: call ID failed, in the object that it went to or on the way
)

// From the runner.
const (
	Answer Kind = iota + 80 // the result of visit ID
	Refuse                  // Fault: visit ID failed

	// Rest says that an object has seen the visits up to ID and has nothing left
	// to do: no timer, call, waitUntil work or uncommitted write.
	Rest

	// Behalf says that an object's next calls are made for visit ID, or with zero
	// that it cannot tell.
	Behalf
)

// ObjectID tells an object from the others of its namespace.
type ObjectID [32]byte

func (id *ObjectID) fields(c *codec) {
	raw := id[:]
	if c.bytes(&raw); len(raw) != len(id) {
		c.fail()
	} else if c.decoding {
		copy(id[:], raw)
	}
}

// ObjectRef is a script's way to an object: a namespace in its env, and an id.
type ObjectRef struct {
	Binding string
	ID      ObjectID
	Name    *string // what the id was made from, if anything
}

func (m *ObjectRef) fields(c *codec) {
	c.string(&m.Binding)
	m.ID.fields(c)
	if optional(c, &m.Name) {
		c.string(m.Name)
	}
}

// Waking is all that an object needs to begin.
type Waking struct {
	Class     string
	Namespace uint64
	ID        ObjectID
	Name      *string
	Stored    Stored
	Pages     Pages // the first of its database
}

func (m *Waking) fields(c *codec) {
	c.string(&m.Class)
	number(c, &m.Namespace)
	m.ID.fields(c)
	if optional(c, &m.Name) {
		c.string(m.Name)
	}
	m.Stored.fields(c)
	m.Pages.fields(c)
}

// ObjectRequest is a request to an object.
type ObjectRequest struct {
	Request
	CPU time.Duration // its allowance, or zero for the script's
}

func (m *ObjectRequest) fields(c *codec) {
	m.Request.fields(c)
	number(c, &m.CPU)
}

// Alarm is one attempt at an alarm. An object whose alarm is no longer due
// answers at once. Otherwise it runs the handler and, if that succeeds or
// this is the Last attempt, clears the alarm unless the handler has set it again.
type Alarm struct {
	Time    int64 // Unix milliseconds
	Retries int
	Last    bool
}

func (m *Alarm) fields(c *codec) {
	number(c, &m.Time)
	number(c, &m.Retries)
	c.bool(&m.Last)
}

// Fault is the failure of a visit, as the visitor's script is to see it.
type Fault struct { //nolint:errname // a message first, like the others here
	Name, Message string // of the error; no name means "Error"
	Clone         string // the same with its own properties, as a structured clone, or empty

	Remote     bool // the object's own code threw it
	Retryable  bool // the same call may well succeed
	Overloaded bool // the object has too much to do
	Reset      bool // the object has lost what it had in memory
}

func (m *Fault) Error() string { return m.Message }

func (m *Fault) fields(c *codec) {
	c.string(&m.Name)
	c.string(&m.Message)
	c.string(&m.Clone)
	c.bool(&m.Remote)
	c.bool(&m.Retryable)
	c.bool(&m.Overloaded)
	c.bool(&m.Reset)
}
