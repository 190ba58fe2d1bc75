package wire

import "log/slog"

// Trigger is the firing of a cron trigger.
type Trigger struct {
	Cron string
	Time int64 // Unix milliseconds
}

func (m *Trigger) fields(c *codec) {
	c.string(&m.Cron)
	number(c, &m.Time)
}

// Failure says why a request has no answer, or ended badly.
type Failure struct {
	Reason      string
	PassThrough bool // the script asked for the origin to answer instead
	Declined    bool // nothing went wrong: no listener wanted the request

	Fault *Fault // for the open visits of an object, or nil to give them the Reason
}

func (m *Failure) fields(c *codec) {
	c.string(&m.Reason)
	c.bool(&m.PassThrough)
	c.bool(&m.Declined)
	if optional(c, &m.Fault) {
		m.Fault.fields(c)
	}
}

// Line is one call of console, or an exception that nothing caught.
type Line struct {
	Level slog.Level
	Text  string

	// For a tail.
	Info      bool   // it was console.info, not console.log
	Arguments []byte // console's, as a JSON array, or empty
	Exception string // as js.Realm.Describe renders it
}

func (m *Line) fields(c *codec) {
	number(c, &m.Level)
	c.string(&m.Text)
	c.bool(&m.Info)
	c.bytes(&m.Arguments)
	c.string(&m.Exception)
}

// Footprint is the memory that a runner has from the system.
type Footprint struct{ Bytes int64 }

func (m *Footprint) fields(c *codec) { number(c, &m.Bytes) }
