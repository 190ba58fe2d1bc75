package adminapi

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// ImportSource is a bucket at another S3 service.
type ImportSource struct {
	Endpoint string `json:"endpoint,omitempty"` // "" for Amazon's
	Region   string `json:"region,omitempty"`
	Bucket   string `json:"bucket"`
	Prefix   string `json:"prefix,omitempty"`

	AccessKey    string    `json:"access_key,omitempty"` // "" for unsigned requests
	SecretKey    string    `json:"secret_key,omitempty"` // never in an answer, nor is the token
	SessionToken string    `json:"session_token,omitempty"`
	Expires      time.Time `json:"expires,omitzero"`

	CABundle    string `json:"ca_bundle,omitempty"` // PEM
	VirtualHost bool   `json:"virtual_host,omitempty"`
}

// ImportRequest asks for a bucket to be filled from a source. The bucket is made if need be.
type ImportRequest struct {
	Source      ImportSource `json:"source"`
	IgnoreETags bool         `json:"ignore_etags,omitempty"`
	Parallel    int          `json:"parallel,omitempty"` // objects at once, in a run
}

// Import is a bucket that remembers having been imported into.
type Import struct {
	Bucket   string        `json:"bucket"`
	OnDemand *ImportSource `json:"on_demand,omitempty"` // where its misses are fetched from
}

// ImportProgress is one line of a run's answer. The last one is Done.
type ImportProgress struct {
	Done  bool   `json:"done"`
	Error string `json:"error,omitempty"` // why the run did not get through the source

	TotalBytes  int64 `json:"total_bytes"`
	DoneBytes   int64 `json:"done_bytes"`
	CopiedBytes int64 `json:"copied_bytes"`

	Copied   int             `json:"copied"`
	SizeOnly int             `json:"size_only"` // of those, verified by nothing else
	Present  int             `json:"present"`
	Kept     int             `json:"kept"`     // written here
	Deleted  int             `json:"deleted"`  // here
	Vanished int             `json:"vanished"` // from the source, during the run
	Failed   int             `json:"failed"`
	Failures []ImportFailure `json:"failures,omitempty"` // the first hundred, in the last line

	TagsRefused bool `json:"tags_refused,omitempty"` // by the source, so copies may lack theirs
}

// ImportFailure is an object that could not be copied.
type ImportFailure struct {
	Key   string `json:"key"`
	Cause string `json:"cause"`
}

func importPath(bucket string) string { return bucketPath(bucket, "/import") }

// Imports returns the buckets that have been imported into.
func (c *Client) Imports(ctx context.Context) ([]Import, error) {
	return call[[]Import](ctx, c, http.MethodGet, "/imports", nil)
}

// ImportOnDemand has a bucket's misses fetched from a source.
func (c *Client) ImportOnDemand(ctx context.Context, bucket string, r ImportRequest) (Import, error) {
	return call[Import](ctx, c, http.MethodPut, importPath(bucket), r)
}

// StopImport ends importing on demand. With forget, the bucket also stops
// remembering which keys were copied and which deleted.
func (c *Client) StopImport(ctx context.Context, bucket string, forget bool) (Import, error) {
	return call[Import](ctx, c, http.MethodDelete, fmt.Sprintf("%s?forget=%t", importPath(bucket), forget), nil)
}

// RunImport copies a source into a bucket, calls show as that goes on, and returns
// the last progress. The run ends if this call does.
func (c *Client) RunImport(ctx context.Context, bucket string, r ImportRequest, show func(ImportProgress)) (last ImportProgress, err error) {
	answer, err := c.open(ctx, http.MethodPost, importPath(bucket), r)
	if err != nil {
		return last, err
	}
	defer answer.Close()
	for lines := json.NewDecoder(answer); !last.Done; {
		if err := lines.Decode(&last); err != nil {
			return last, fmt.Errorf("the import was cut off (%w): run it again to resume", err)
		}
		show(last)
	}
	return last, nil
}
