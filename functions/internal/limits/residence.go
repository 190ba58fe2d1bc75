package limits

import "time"

// A Durable Object's life in a runner.
const (
	Visits          = 4096 // events that one object has yet to answer; more find it overloaded
	ObjectsAtEase   = 256  // live in one runner, past which the idle are evicted
	ObjectNameBytes = 1024 // a longer name gives an id, but the object is not told it

	ObjectIdle   = 10 * time.Second // before an object with nothing to do is evicted
	ObjectLinger = 2 * time.Minute  // the same, for one that has only timers
	ObjectDrain  = 2 * time.Second  // for an old version to answer the events that it has

	// An object outlives its events, so it cannot keep every body that it ignores.
	UnreadBodies = 512         // are kept at least, and twice as many at most
	UnreadBody   = time.Minute // once it has no event to answer
)

// Alarms.
const (
	AlarmRetries = 6
	AlarmBackoff = 2 * time.Second // before the first retry, and doubled for each
	AlarmsAtOnce = 256             // in the server; one namespace may have half
)

// A Durable Object's place in a cluster.
const (
	ObjectSearch = 10 * time.Second // for a call to find the node that has it, which outlasts a dead one's lease

	// It moves to a node that has made over two-thirds of its calls, counted over at least this long and this many.
	MoveWindow = 5 * time.Second
	MoveCalls  = 20

	MovePause = 500 * time.Millisecond // that new calls wait for it to fall idle; if it does not, it stays
)
