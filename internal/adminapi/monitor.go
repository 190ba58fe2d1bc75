package adminapi

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Traffic is what the public port has served since the server started. Rates
// come from the difference between two of them.
type Traffic struct {
	Time        time.Time `json:"time"`
	Started     time.Time `json:"started"`
	InFlight    int64     `json:"in_flight"`
	Connections int64     `json:"connections"`

	Requests     int64   `json:"requests"`
	ClientErrors int64   `json:"client_errors"`
	ServerErrors int64   `json:"server_errors"`
	Seconds      float64 `json:"seconds"` // that the requests took together

	ReceivedBytes int64 `json:"received_bytes"` // on the wire, transfers in progress included
	SentBytes     int64 `json:"sent_bytes"`
}

// The outcomes of an audited request.
const (
	OutcomeDone    = "done"
	OutcomeDenied  = "denied"
	OutcomeFailed  = "failed"
	OutcomeUnknown = "unknown" // it is in progress, or the server stopped before it ended
)

// AuditEntry is one attempt to change how the store is set up.
type AuditEntry struct {
	Time      time.Time `json:"time"`
	RequestID string    `json:"request_id"`
	User      string    `json:"user"` // "" for an anonymous caller
	AccessKey string    `json:"access_key"`
	Client    string    `json:"client"`

	API       string            `json:"api"`
	Operation string            `json:"operation"`
	Target    string            `json:"target"`
	Details   map[string]string `json:"details,omitempty"`

	Status  int    `json:"status"` // zero while the outcome is unknown
	Outcome string `json:"outcome"`
}

// AuditPage is a part of the audit log, newest first.
type AuditPage struct {
	Entries []AuditEntry `json:"entries"`
	Cursor  string       `json:"cursor,omitempty"` // set if more entries match
}

// MaxAuditPage is the most entries in one AuditPage.
const MaxAuditPage = 1000

// AuditQuery selects entries. A zero field selects all.
type AuditQuery struct {
	User   string
	Match  string // a part of the operation, target, details, access key or request id, in any case
	Since  time.Time
	Limit  int // zero for the server's default
	Cursor string
}

// Traffic returns the public port's counters.
func (c *Client) Traffic(ctx context.Context) (Traffic, error) {
	return call[Traffic](ctx, c, http.MethodGet, "/traffic", nil)
}

// Audit returns one page of the audit log.
func (c *Client) Audit(ctx context.Context, q AuditQuery) (AuditPage, error) {
	query := url.Values{"user": {q.User}, "match": {q.Match}, "cursor": {q.Cursor}}
	if q.Limit != 0 {
		query.Set("limit", strconv.Itoa(q.Limit))
	}
	if !q.Since.IsZero() {
		query.Set("since", q.Since.Format(time.RFC3339Nano))
	}
	return call[AuditPage](ctx, c, http.MethodGet, "/audit?"+query.Encode(), nil)
}
