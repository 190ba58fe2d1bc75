package wire

import (
	"bytes"
	"encoding/binary"
	"strings"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/internal/wspipe"
)

// A WebSocket stays in the server. A script holds an end by a handle, as it does
// a body, until CallCancel, or until a Durable Object gives the end to its roster.

// VisitSocket, from the server, carries a SocketEvent and is answered with nothing.
const VisitSocket Kind = 36

// From the runner.
const (
	SocketPair      Kind = iota + 100 // make a pipe, whose ends get the handles ID and ID+1
	SocketSend                        // SocketMessage
	SocketHibernate                   // SocketRecord: move the end with handle ID to the roster
	SocketAttach                      // SocketRecord: replace its attachment
	SocketConfigure                   // RosterSettings
)

// Host calls.
const (
	CallNextMessage Kind = iota + 156 // Body, returns SocketMessage; it may wait for ever
	CallRoster                        // RosterQuery, returns RosterPage
)

// IsSocket reports whether a runner's frame is about WebSockets, and needs no goroutine.
func (k Kind) IsSocket() bool {
	return SocketPair <= k && k <= SocketConfigure || k == CallNextMessage
}

// The numbers of ends. Those of the server's own handles are below both.
const (
	FirstPairHandle = 1 << 31
	FirstRosterID   = 1 << 32
)

// SocketMessage is a message of a WebSocket, or a piece of one.
type SocketMessage struct {
	Socket int64 // a handle, or an ID in the roster
	wspipe.Message
	More bool
}

func (m *SocketMessage) fields(c *codec) {
	number(c, &m.Socket)
	number(c, &m.Kind)
	number(c, &m.Code)
	c.bytes(&m.Data)
	c.bool(&m.More)
}

// Pieces splits a message into what frames can carry.
func Pieces(socket int64, m wspipe.Message) (pieces []*SocketMessage) {
	for rest := m.Data; ; {
		n := min(len(rest), ChunkBytes)
		m.Data, rest = rest[:n], rest[n:]
		if pieces = append(pieces, &SocketMessage{socket, m, len(rest) > 0}); len(rest) == 0 {
			return pieces
		}
	}
}

// SocketRecord is what is kept of a socket while its object sleeps.
type SocketRecord struct {
	ID         int64
	Tags       []string
	Attachment []byte // empty for none
	Closing    bool   // the object has sent its Close
	Answered   int64  // Unix milliseconds of the last auto-response, or zero
}

func (m *SocketRecord) fields(c *codec) {
	number(c, &m.ID)
	if n := c.count(len(m.Tags)); c.decoding && n > limits.SocketTags {
		c.fail()
	} else if c.decoding {
		m.Tags = make([]string, n)
	}
	for i := range m.Tags {
		c.string(&m.Tags[i])
	}
	c.bytes(&m.Attachment)
	c.bool(&m.Closing)
	number(c, &m.Answered)
}

// Size is the most that the record takes in a frame.
func (m *SocketRecord) Size() int {
	size := len(m.Attachment) + (5+len(m.Tags))*binary.MaxVarintLen64
	for _, tag := range m.Tags {
		size += len(tag)
	}
	return size
}

// Clone returns a record that shares no memory with the frame that m came in.
func (m *SocketRecord) Clone() *SocketRecord {
	twin := *m
	twin.Tags, twin.Attachment = nil, bytes.Clone(m.Attachment)
	for _, tag := range m.Tags {
		twin.Tags = append(twin.Tags, strings.Clone(tag))
	}
	return &twin
}

// SocketEvent is a message for an object, from a socket in its roster.
type SocketEvent struct {
	Socket  SocketRecord
	Kind    wspipe.Kind
	Code    int
	Timeout time.Duration // for the handler, or zero
	Data    Body
	Stale   bool // the socket was closed by a reset while this was on its way
}

func (m *SocketEvent) fields(c *codec) {
	m.Socket.fields(c)
	number(c, &m.Kind)
	number(c, &m.Code)
	number(c, &m.Timeout)
	m.Data.fields(c)
	c.bool(&m.Stale)
}

// RosterSettings apply to all of an object's hibernatable sockets.
type RosterSettings struct {
	Auto              bool // the server answers Request with Response
	Request, Response string
	Timeout           time.Duration
}

func (m *RosterSettings) fields(c *codec) {
	c.bool(&m.Auto)
	c.string(&m.Request)
	c.string(&m.Response)
	number(c, &m.Timeout)
}

// RosterQuery asks for the records with IDs from First to Last.
type RosterQuery struct{ First, Last int64 }

func (m *RosterQuery) fields(c *codec) {
	number(c, &m.First)
	number(c, &m.Last)
}

// RosterPage is as many of those records as fit, in order.
type RosterPage struct {
	Settings RosterSettings
	LastID   int64 // the highest that the roster has had
	Records  []SocketRecord
	More     bool
}

func (m *RosterPage) fields(c *codec) {
	m.Settings.fields(c)
	number(c, &m.LastID)
	if n := c.count(len(m.Records)); c.decoding {
		m.Records = make([]SocketRecord, n)
	}
	for i := range m.Records {
		m.Records[i].fields(c)
	}
	c.bool(&m.More)
}
