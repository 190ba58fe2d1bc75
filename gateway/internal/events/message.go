package events

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/ledgestore/ledge/blobstore/outbox"
	"github.com/ledgestore/ledge/internal/notify"
)

// message is an event on its way.
type message struct {
	queue  outbox.Queue
	event  *outbox.Event
	target notify.Target
	id     string // the same in every attempt
	body   []byte
}

// record is version 2.1 of S3's event message.
type record struct {
	EventVersion string   `json:"eventVersion"`
	EventSource  string   `json:"eventSource"`
	Region       string   `json:"awsRegion"`
	EventTime    string   `json:"eventTime"`
	EventName    string   `json:"eventName"`
	User         identity `json:"userIdentity"`
	Request      struct {
		Client string `json:"sourceIPAddress"`
	} `json:"requestParameters"`
	Response struct {
		RequestID string `json:"x-amz-request-id"`
		HostID    string `json:"x-amz-id-2"` // empty, but some parsers require it
	} `json:"responseElements"`
	S3 struct {
		SchemaVersion string       `json:"s3SchemaVersion"`
		Rule          string       `json:"configurationId"`
		Bucket        bucketEntity `json:"bucket"`
		Object        objectEntity `json:"object"`
	} `json:"s3"`
}

type identity struct {
	ID string `json:"principalId"`
}

type bucketEntity struct {
	Name  string   `json:"name"`
	Owner identity `json:"ownerIdentity"`
	ARN   string   `json:"arn"`
}

type objectEntity struct {
	Key       string `json:"key"`
	Size      *int64 `json:"size,omitempty"`
	ETag      string `json:"eTag,omitempty"`
	Version   string `json:"versionId,omitempty"`
	Sequencer string `json:"sequencer"`
}

func newMessage(q outbox.Queue, e *outbox.Event) (*message, error) {
	r := record{
		EventVersion: "2.1", EventSource: "aws:s3", Region: "us-east-1", EventTime: e.Time.Format("2006-01-02T15:04:05.000Z"),
		EventName: string(e.Kind), User: identity{cmp.Or(e.Principal, "ledge")},
	}
	r.Request.Client, r.Response.RequestID = e.Client, e.RequestID
	r.S3.SchemaVersion, r.S3.Rule = "1.0", q.Rule
	r.S3.Bucket = bucketEntity{Name: e.Bucket, Owner: identity{e.Owner}, ARN: "arn:aws:s3:::" + e.Bucket}
	r.S3.Object = objectEntity{
		Key: strings.ReplaceAll(url.QueryEscape(e.Key), "%2F", "/"), Version: e.Version, Sequencer: fmt.Sprintf("%016X", e.Sequence),
	}
	if e.Kind.Creates() {
		r.S3.Object.Size, r.S3.Object.ETag = &e.Size, e.ETag
	}
	body, err := json.Marshal(struct{ Records []record }{[]record{r}})

	// The time tells apart the events of a restored store, which gives out some sequences again.
	id := sha256.Sum256(fmt.Appendf(nil, "%d %d %s", e.Sequence, e.Time.UnixMilli(), q.Rule))
	return &message{queue: q, event: e, id: fmt.Sprintf("evt_%x", id[:16]), body: body}, err
}
