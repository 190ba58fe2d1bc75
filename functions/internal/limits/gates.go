package limits

import "time"

// What the events of one Durable Object share.
const (
	// CriticalSection is how long blockConcurrencyWhile, or a storage transaction,
	// may keep the object from its other events.
	CriticalSection = 30 * time.Second

	// ObjectCalls is HostCalls for an object, where a few slow events must not hold up
	// the rest, and for any script's calls to objects and by RPC.
	ObjectCalls = 1024
)
