package invoke

import (
	"encoding/json"
	"strings"
)

// Trace is what a tail hears of one event, once all of its work is over. Its
// JSON is that of Cloudflare's trace-v1 protocol. Times are Unix milliseconds.
type Trace struct {
	Script     string       `json:"scriptName"`
	Version    TraceVersion `json:"scriptVersion"`
	Outcome    Outcome      `json:"outcome"`
	Time       int64        `json:"eventTimestamp"`
	WallMillis int64        `json:"wallTime"`
	Event      TraceEvent   `json:"event"`
	Logs       []TraceLog   `json:"logs"`
	Exceptions []Exception  `json:"exceptions"`

	// Truncated means that lines were dropped from this trace, or that traces
	// before it were, because the listener was too slow.
	Truncated bool `json:"truncated"`
}

// TraceVersion names the code that ran.
type TraceVersion struct {
	ID string `json:"id"`
}

// Outcome says how an event ended.
type Outcome string

// The outcomes.
const (
	OutcomeOK        Outcome = "ok"
	OutcomeException Outcome = "exception"
	OutcomeCPU       Outcome = "exceededCpu"
	OutcomeMemory    Outcome = "exceededMemory"
	OutcomeCanceled  Outcome = "canceled"
)

// TraceEvent is a request and any answer to it, the firing of a cron trigger or
// an alarm, or a call or a message to an object.
type TraceEvent struct {
	Request  *TraceRequest  `json:"request,omitempty"`
	Response *TraceResponse `json:"response,omitempty"`

	Cron          string `json:"cron,omitempty"`
	ScheduledTime int64  `json:"scheduledTime,omitempty"` // of an alarm too

	RPCMethod string          `json:"rpcMethod,omitempty"`
	WebSocket *TraceWebSocket `json:"getWebSocketEvent,omitempty"`
}

// TraceWebSocket is an event of a socket that an object may hibernate with.
type TraceWebSocket struct {
	Type string `json:"webSocketEventType"` // "message", "close" or "error"
}

// TraceRequest is a request's head, with the values of credentials redacted.
type TraceRequest struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	CF      json.RawMessage   `json:"cf,omitempty"`
	Client  string            `json:"clientAddress,omitempty"`
}

// TraceResponse is the script's answer.
type TraceResponse struct {
	Status int `json:"status"`
}

// TraceLog is one call of console.
type TraceLog struct {
	Level   string            `json:"level"`   // "debug", "log", "info", "warn" or "error"
	Message []json.RawMessage `json:"message"` // its arguments
	Time    int64             `json:"timestamp"`
}

// Text returns the arguments as one line, with strings unquoted.
func (l TraceLog) Text() string {
	words := make([]string, len(l.Message))
	for i, argument := range l.Message {
		words[i] = string(argument)
		_ = json.Unmarshal(argument, &words[i]) // which leaves anything but a string as it is
	}
	return strings.Join(words, " ")
}

// Exception is something that a script threw, or a limit that it passed.
type Exception struct {
	Name    string `json:"name"`
	Message string `json:"message"`
	Stack   string `json:"stack,omitempty"` // places in the author's source, a line each
	Time    int64  `json:"timestamp"`
}
