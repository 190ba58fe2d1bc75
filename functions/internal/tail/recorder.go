package tail

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/internal/invoke"
)

// Recorder gathers the trace of one event. It is not safe for concurrent use.
type Recorder struct {
	hub   *Hub
	began time.Time
	trace invoke.Trace
	bytes int
}

// Record begins the trace of a call, or returns nil if nobody listens.
func (h *Hub) Record(call *invoke.Call, version string) *Recorder {
	if !h.heard(call.Script) {
		return nil
	}
	now := time.Now()
	return &Recorder{hub: h, began: now, trace: invoke.Trace{
		Script:     call.Script,
		Version:    invoke.TraceVersion{ID: version},
		Time:       now.UnixMilli(),
		Event:      Describe(call),
		Logs:       []invoke.TraceLog{},
		Exceptions: []invoke.Exception{},
	}}
}

// Describe says what the event is, if it is not what the call says.
func (r *Recorder) Describe(event invoke.TraceEvent) { r.trace.Event = event }

// Log notes a call of console by its arguments, a JSON array, or else by its text.
func (r *Recorder) Log(level, text string, arguments []byte) {
	if !r.fits(max(len(text), len(arguments))) {
		return
	}
	line := invoke.TraceLog{Level: level, Time: time.Now().UnixMilli()}
	if json.Unmarshal(arguments, &line.Message) != nil || line.Message == nil {
		quoted, _ := json.Marshal(text) // a string cannot fail
		line.Message = []json.RawMessage{quoted}
	}
	r.trace.Logs = append(r.trace.Logs, line)
}

// Throw notes an exception, described as "Name: message" and then its frames.
// The first is kept however much was logged.
func (r *Recorder) Throw(description string) {
	if len(r.trace.Exceptions) > 0 && !r.fits(len(description)) {
		return
	}
	const frame = "\n    at "
	e := invoke.Exception{Name: "Error", Message: strings.Clone(description), Time: time.Now().UnixMilli()}
	if message, _, found := strings.Cut(e.Message, frame); found {
		e.Message, e.Stack = message, e.Message[len(message)+1:]
	}
	if name, message, found := strings.Cut(e.Message, ": "); found && !strings.ContainsAny(name, " \n") {
		e.Name, e.Message = name, message
	}
	r.trace.Exceptions = append(r.trace.Exceptions, e)
}

func (r *Recorder) fits(size int) bool {
	const overhead = 64 // so that empty lines are bounded too
	r.bytes += size + overhead
	r.trace.Truncated = r.bytes > limits.TraceBytes
	return !r.trace.Truncated
}

// Respond notes the answer to a request.
func (r *Recorder) Respond(status int) {
	r.trace.Event.Response = &invoke.TraceResponse{Status: status}
}

// Fail notes how the event went wrong. The first way counts.
func (r *Recorder) Fail(outcome invoke.Outcome) { r.trace.Outcome = cmp.Or(r.trace.Outcome, outcome) }

// Finish sends the trace to the listeners.
func (r *Recorder) Finish() {
	if len(r.trace.Exceptions) > 0 {
		r.Fail(invoke.OutcomeException) // in waitUntil work, say
	}
	r.trace.Outcome, r.trace.WallMillis = cmp.Or(r.trace.Outcome, invoke.OutcomeOK), time.Since(r.began).Milliseconds()
	r.hub.publish(r.trace)
}
