package accesslog

import (
	"encoding/json"
	"net/netip"
	"time"

	"github.com/ledgestore/ledge/gateway/internal/edge"
)

// maxFieldBytes cuts off a client's text. The longest key fits, percent-encoded.
const maxFieldBytes = 4096

// line has no query and no credentials: a presigned URL is a secret.
type line struct {
	Time      time.Time  `json:"time"`
	RequestID string     `json:"request_id"`
	Client    netip.Addr `json:"client"`
	Method    string     `json:"method"`
	Host      string     `json:"host"`
	Path      string     `json:"path"`
	Status    int        `json:"status"`
	Seconds   float64    `json:"seconds"`
	Received  int64      `json:"received_bytes"`
	Sent      int64      `json:"sent_bytes"`

	API       string `json:"api"`
	Operation string `json:"operation"`
	Bucket    string `json:"bucket,omitempty"`
	Key       string `json:"key,omitempty"`
	User      string `json:"user,omitempty"`
	AccessKey string `json:"access_key,omitempty"`
	UserAgent string `json:"user_agent,omitempty"`
}

func encode(api string, s edge.Served) []byte {
	r := s.Request
	text, _ := json.Marshal(line{ // every field has an encoding
		Time: s.Started.UTC(), RequestID: r.ID, Client: r.Client, Method: clip(r.Method), Host: clip(r.Host), Path: clip(r.Path),
		Status: s.Status, Seconds: float64(s.Took.Microseconds()) / 1e6, Received: s.Received, Sent: s.Sent,
		API: api, Operation: edge.OperationName(s.Method, r.Trace.Operation), Bucket: clip(r.Trace.Bucket), Key: clip(r.Trace.Key),
		User: r.Trace.User, AccessKey: r.Trace.AccessKey, UserAgent: clip(r.Header.Get("user-agent")),
	})
	return append(text, '\n')
}

func clip(text string) string { return text[:min(len(text), maxFieldBytes)] }
