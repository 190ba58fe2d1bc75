// Package limits holds every bound that a script's author can meet. They are
// listed for users in docs/scripts.md.
package limits

import "time"

// A deployed script.
const (
	NameBytes      = 63      // a DNS label
	CodeBytes      = 5 << 20 // with its source map, a version is one transaction
	SourceMapBytes = 2 << 20
)

// CPU time. Waiting is free.
const (
	StartCPU    = time.Second
	MaxStartCPU = 10 * time.Second // for a script that has raised its own limit
	DefaultCPU  = time.Second      // goja is slower than V8, for which 50 ms would do
	MaxCPU      = 5 * time.Minute
	CPUPerMiB   = 50 * time.Millisecond // of body read, so that work can grow with input
)

// An isolate.
const (
	MemoryBytes       = 128 << 20
	CallDepth         = 10_000
	Requests          = 1024 // in flight
	LogLinesPerSecond = 2000
)

// One request.
const (
	URLBytes        = 16 << 10
	HeaderBytes     = 128 << 10 // names and values together
	StatusTextBytes = 1 << 10
	Subrequests     = 1000
	BindingCalls    = 10_000  // a bulk call counts once
	ArgumentBytes   = 2 << 20 // of one binding call as JSON; 1,000 of the longest keys fit
	HostCalls       = 64      // in progress at once; more wait their turn
	Timers          = 10_000
	LogLines        = 256
	LogLineBytes    = 4 << 10

	// WaitUntil is how long work may go on after the answer.
	WaitUntil = 30 * time.Second

	// Scheduled is how long a scheduled event may take.
	Scheduled = 15 * time.Minute

	// Silence is how long a handler may go without answering or doing any I/O.
	Silence = 15 * time.Minute

	// SharedWait is how long a handler with no I/O or timer of its own may wait
	// for another request to settle a promise.
	SharedWait = 750 * time.Millisecond
)

// One call of a binding, as on Cloudflare.
const (
	BulkReadKeys   = 100
	BulkDeleteKeys = 1000
)

// A script's tails.
const (
	Tails       = 10        // listeners at once
	TailBacklog = 64        // traces that wait for a slow listener
	TraceBytes  = 256 << 10 // of logs and exceptions in one
)

// The server's runners.
const (
	Runners            = 64
	RunnerIdle         = time.Minute     // before an unused runner is given back
	RunnerTrial        = 5 * time.Second // the same, for one that has only proved a deploy
	RunnersMemoryBytes = 2 << 30         // for all of them together
)
