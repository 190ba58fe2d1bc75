package adminapi

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// EventRule sends some of a bucket's changes to a script or to a webhook.
type EventRule struct {
	ID      string   `json:"id,omitempty"` // made from the rest if it is left out
	Script  string   `json:"script,omitempty"`
	Webhook string   `json:"webhook,omitempty"` // a URL
	Events  []string `json:"events"`            // such as "s3:ObjectCreated:*"
	Prefix  string   `json:"prefix,omitempty"`
	Suffix  string   `json:"suffix,omitempty"`
}

// EventStatus is a rule, and how its deliveries stand.
type EventStatus struct {
	EventRule
	Backlog   int64     `json:"backlog"`
	LastError string    `json:"last_error,omitempty"`
	FailedAt  time.Time `json:"failed_at,omitzero"`
}

// EventSecret is what a rule's webhooks are signed with.
type EventSecret struct {
	Secret string `json:"secret"`
}

// EventPurge is how many events were discarded.
type EventPurge struct {
	Discarded int64 `json:"discarded"`
}

func eventsPath(bucket string) string   { return bucketPath(bucket, "/events") }
func rulePath(bucket, id string) string { return eventsPath(bucket) + "/" + url.PathEscape(id) }

// EventRules returns a bucket's rules.
func (c *Client) EventRules(ctx context.Context, bucket string) ([]EventStatus, error) {
	return call[[]EventStatus](ctx, c, http.MethodGet, eventsPath(bucket), nil)
}

// AddEventRule adds a rule, in place of any with the same id.
func (c *Client) AddEventRule(ctx context.Context, bucket string, r EventRule) (EventStatus, error) {
	return call[EventStatus](ctx, c, http.MethodPost, eventsPath(bucket), r)
}

// RemoveEventRule removes a rule, and returns what it was.
func (c *Client) RemoveEventRule(ctx context.Context, bucket, id string) (EventStatus, error) {
	return call[EventStatus](ctx, c, http.MethodDelete, rulePath(bucket, id), nil)
}

// EventSecret returns a rule's secret.
func (c *Client) EventSecret(ctx context.Context, bucket, id string) (EventSecret, error) {
	return call[EventSecret](ctx, c, http.MethodGet, rulePath(bucket, id)+"/secret", nil)
}

// PurgeEvents discards a rule's backlog.
func (c *Client) PurgeEvents(ctx context.Context, bucket, id string) (EventPurge, error) {
	return call[EventPurge](ctx, c, http.MethodDelete, rulePath(bucket, id)+"/backlog", nil)
}
