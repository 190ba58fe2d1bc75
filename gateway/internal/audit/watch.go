package audit

import (
	"context"
	"net/http"
	"time"

	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/web"
)

// Watch returns handler with its changes recorded. It knows them by the trace
// that handler leaves on each request.
func (l *Log) Watch(handler edge.Handler) edge.Handler { return watched{handler, l} }

type watched struct {
	edge.Handler
	log *Log
}

func (w watched) Begin(ctx context.Context, r *web.Request) (edge.Exchange, *web.Response) {
	exchange, refusal := w.Handler.Begin(ctx, r)
	switch {
	case !isAudited(r):
		return exchange, refusal
	case refusal == nil:
		return edge.ExchangeFunc(func(ctx context.Context) *web.Response { return w.log.serve(ctx, r, exchange) }), nil
	case r.Trace.AccessKey != "": // or a stranger could fill the log
		w.log.conclude(ctx, newEntry(r), refusal.Status)
	}
	return nil, refusal
}

func (l *Log) serve(ctx context.Context, r *web.Request, exchange edge.Exchange) *web.Response {
	entry := newEntry(r)
	_ = l.put(ctx, entry) // conclude tries again, and reports

	fields := publicFields(r.Trace.Operation)
	body := &excerpt{ReadCloser: r.Body}
	if fields != nil && r.Body != nil {
		r.Body = body
	}
	response := exchange.Serve(ctx)
	addFields(entry.Details, fields, "", body.seen)
	if answer, ok := response.Body.(*web.Buffer); ok && response.Status == http.StatusOK {
		addFields(entry.Details, fields, "", answer.Bytes()) // for what the server chose
	}
	l.conclude(ctx, entry, response.Status)
	return response
}

func newEntry(r *web.Request) adminapi.AuditEntry {
	t := r.Trace
	target := r.Path
	if t.API == web.S3API {
		if target = t.Bucket; t.Key != "" {
			target += "/" + t.Key
		}
	}
	client, _ := r.Client.MarshalText() // empty if a proxy did not say
	return adminapi.AuditEntry{
		Time: time.Now().UTC(), RequestID: r.ID, User: t.User, AccessKey: t.AccessKey, Client: string(client),
		API: t.API, Operation: edge.OperationName(r.Method, t.Operation), Target: clip(target),
		Details: publicParameters(r.Query), Outcome: adminapi.OutcomeUnknown,
	}
}

func (l *Log) conclude(ctx context.Context, e adminapi.AuditEntry, status int) {
	switch e.Status = status; {
	case status < http.StatusBadRequest:
		e.Outcome = adminapi.OutcomeDone
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		e.Outcome = adminapi.OutcomeDenied
	default:
		e.Outcome = adminapi.OutcomeFailed
	}
	if err := l.put(ctx, e); err != nil {
		l.log.Warn("the audit log cannot take this entry", "request_id", e.RequestID, "user", e.User, "access_key", e.AccessKey,
			"client", e.Client, "operation", e.Operation, "target", e.Target, "details", e.Details, "status", status, "error", err)
	}
}
