package limits

import "time"

// CriticalSection is how long blockConcurrencyWhile, or a storage transaction,
// may keep a Durable Object from its other events.
const CriticalSection = 30 * time.Second
