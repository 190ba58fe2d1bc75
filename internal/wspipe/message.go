// Package wspipe holds WebSockets in the server. Each is a pipe of messages with
// two ends, and an end belongs to a script or is attached to a connection. Ends
// change hands without a copy, so a socket that a script only passes on costs it nothing.
package wspipe

import "time"

// The limits of a pipe. They are listed for users in docs/websockets.md.
const (
	// MessageBytes is the largest message.
	MessageBytes = 16 << 20

	// BacklogBytes is the most that may wait for one end. A script's send cannot
	// wait, so a reader that falls further behind loses its socket.
	BacklogBytes = 2 * MessageBytes

	// ReasonBytes is what a close frame has room for.
	ReasonBytes = 123

	// CloseTime is how long an end has to answer a Close.
	CloseTime = 10 * time.Second

	pauseBytes    = 256 << 10 // a connection is not read while this much of its input waits
	freeBytes     = 16 << 10  // of a backlog need no quota, so slow readers cannot fail prompt ones
	overheadBytes = 64        // what a message costs to queue, even an empty one
)

// Kind says what a Message is.
type Kind uint8

// The kinds of message. Nothing follows a Close or a Broken.
const (
	Text Kind = iota
	Binary
	Close
	Broken // the socket has ended without its closing handshake
)

// Close codes, from RFC 6455 and IANA's registry.
const (
	CodeGoingAway = 1001
	CodeProtocol  = 1002
	CodeNone      = 1005 // a Close had no code
	CodeLost      = 1006 // the other end has gone
	CodeNotText   = 1007
	CodePolicy    = 1008
	CodeTooLarge  = 1009
	CodeFailed    = 1011
	CodeRestart   = 1012
	CodeTryLater  = 1013
)

// Message is what passes through a pipe.
type Message struct {
	Kind Kind
	Code int    // of a Close or a Broken
	Data []byte // or their reason
}

// Last reports whether nothing can follow a message of this kind.
func (k Kind) Last() bool { return k >= Close }

// Sendable reports whether a close frame may carry code.
func Sendable(code int) bool {
	return code >= 1000 && code < 5000 && code != 1004 && code != CodeNone && code != CodeLost && code != 1015
}

func lost() Message {
	return Message{Kind: Broken, Code: CodeLost, Data: []byte("WebSocket disconnected without sending Close frame.")}
}

// Failure tells a socket that was ended for a fault from one whose peer has just left.
func (m Message) Failure() bool {
	return m.Kind == Broken && m.Code != CodeLost && m.Code != CodeGoingAway
}
