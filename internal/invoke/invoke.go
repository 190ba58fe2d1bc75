// Package invoke is the contract between the callers of scripts and the
// runtime that runs them, so that neither imports the other.
package invoke

import (
	"context"
	"errors"
	"time"

	"github.com/ledgestore/ledge/internal/web"
)

// Scripts runs deployed scripts.
//
// Bodies keep their identity. One that the script passes on without reading,
// to Origin or in its answer, arrives as the very value that went in, with its
// length. That is how a caller knows that the bytes are untouched.
type Scripts interface {
	// Run sends call.Request to a script's fetch handler. It never closes the
	// request's body, and stops reading it once the answer is closed or Run has
	// failed. It closes every answer from Origin that it does not return.
	Run(ctx context.Context, call Call) (Result, error)
}

// Call is one request to a script.
type Call struct {
	Script  string
	Request *web.Request

	CF    []byte // request.cf as a JSON object, or nil for none
	Depth int    // how many scripts are waiting on this call

	// Entrypoint names the export that is to answer, or is "" for the default.
	Entrypoint string

	// Props is the entrypoint's ctx.props: a service binding's JSON, or else a
	// structured clone if the call is a Loopback, which a script makes to itself.
	Props    []byte
	Loopback bool

	// Session makes the call one of RPC. Its Request is then empty.
	Session bool

	// Schedule makes the call a cron trigger's. Its Request is then empty.
	Schedule *Schedule

	// Bucket and Origin are set when the script runs because it is attached to
	// a bucket. Origin serves the script's fetches to the request's own host.
	Bucket *BucketEvent
	Origin func(ctx context.Context, r *web.Request) (*web.Response, error)
}

// Schedule is one firing of a cron trigger.
type Schedule struct {
	Cron string
	Time time.Time // when it was due
}

// BucketEvent is what a script sees as request.ledge.
type BucketEvent struct {
	Bucket    string
	Key       string
	Operation string // the S3 operation, such as "PutObject"
	Caller    string // a user's name, or "" for an anonymous caller

	// Bound gives the script the bucket as env.BUCKET, as a gatekeeper needs it.
	Bound bool
}

// Result is a script's answer.
type Result struct {
	Response *web.Response
	Version  string // identifies the deployed code that answered
}

var (
	// ErrNoScript means that no script has the name.
	ErrNoScript = errors.New("no such script")

	// ErrFailed wraps what a script did wrong: it threw, or passed a limit.
	ErrFailed = errors.New("script failed")

	// ErrBusy means that the runtime has no room for the call just now.
	ErrBusy = errors.New("too many script requests in flight")
)
