// Package wire is the protocol between the server and a runner: binary frames
// over sockets. Both ends are the same binary, so it has no versions. The
// server does not trust a runner, so decoding checks every length.
package wire

// How a runner is started: its only argument, and its ends of the sockets.
const (
	RunnerArg = "--script-runner"
	RunnerIn  = 3
	RunnerOut = 4
)

const (
	// ChunkBytes is the most body or code that one frame carries.
	ChunkBytes = 256 << 10

	// InlineBytes is the largest body that travels with its head.
	InlineBytes = 64 << 10

	maxPayloadBytes = 1 << 20
)

// Frame is one message as it was received.
type Frame struct {
	Kind    Kind
	Request uint64 // chosen by the server; zero for the runner as a whole
	ID      uint32 // a call or a stream of the request, chosen by the runner
	Payload []byte
}

// Traced is the ID of a Fetch or a Schedule that a tail is listening to.
const Traced = 1

// Kind says what a frame means. Comments name the payload, where there is one.
type Kind uint8

// From the server.
const (
	Code      Kind = iota + 1 // Chunk: more of the program
	SourceMap                 // Chunk: more of its source map
	Start                     // Settings: run the program's top level
	Ping                      // answer with Alive
	Fetch                     // Request: call the fetch handler
	Schedule                  // Trigger: call the scheduled handler
	Return                    // the result of call ID
	Throw                     // Text: call ID failed
	Pull                      // send one Push for stream ID
	Release                   // stream ID is no longer wanted
	Abort                     // forget the request
)

// From the runner.
const (
	Ready   Kind = iota + 64 // the program has started
	Fatal                    // Text: why the runner is about to exit
	Alive                    // the event loop is turning
	Busy                     // one turn is taking long; Alive follows it
	Retire                   // the isolate should be given no new requests
	Log                      // Line
	Respond                  // Response
	Extend                   // the script has called waitUntil
	Reject                   // Failure: there will be no answer, but work goes on
	Fail                     // Failure: the request is over
	Done                     // the request is over
	Push                     // Chunk: more of stream ID
	Spent                    // Cost: of the turn that has just run
	Holding                  // Footprint: it has changed a good deal
)

// Host calls, from the runner. Each is answered by one Return or Throw.
const (
	CallRead       Kind = iota + 128 // Body, returns Chunk
	CallCancel                       // Body
	CallFetch                        // Subrequest, returns Response
	CallBinding                      // Operation, returns Outcome
	CallAbortFetch                   // Ticket
)

// IsCall reports whether the frame is a host call.
func (k Kind) IsCall() bool { return k >= CallRead }

// SendsBody reports whether a call can carry a body, and so may have to wait
// for other calls that read it.
func (k Kind) SendsBody() bool { return k == CallFetch || k == CallBinding || k == CallInvoke }
