// Package pipeline is the one way to a bucket's objects, and so the one place
// that authorizes a caller, runs the bucket's attached script and meters.
//
// A protocol admits a call, does one thing on the session, and settles:
//
//	session, err := p.Admit(ctx, call)
//	response, err := session.Get(ctx, pipeline.ReadOf(request))
//	session.Settle(status)
//
// Errors are blobstore's, access.ErrDenied, invoke's and those in errors.go.
package pipeline

import (
	"log/slog"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/pipeline/internal/spool"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
)

// Config is what a Pipeline needs.
type Config struct {
	Blobs    *blobstore.Store
	Scripts  invoke.Scripts // if nil, a bucket with a script fails every request for its objects
	Keys     *access.Keys   // says which users exist
	Meter    *usage.Meter
	Importer Importer // if nil, nothing is imported on demand
	SpoolDir string   // for scripts' output; made on demand, and "" is the system's temporary folder
	Log      *slog.Logger
}

// Pipeline admits calls.
type Pipeline struct {
	blobs    *blobstore.Store
	scripts  invoke.Scripts
	keys     *access.Keys
	meter    *usage.Meter
	importer Importer
	spool    *spool.Spool
	log      *slog.Logger
}

// New returns a pipeline.
func New(c Config) *Pipeline {
	if c.Log == nil {
		c.Log = slog.Default()
	}
	return &Pipeline{
		blobs: c.Blobs, scripts: c.Scripts, keys: c.Keys, meter: c.Meter, importer: c.Importer, log: c.Log,
		spool: spool.New(c.SpoolDir, spool.DefaultLimits()),
	}
}

// Log returns the logger, for failures that a protocol hides from its caller.
func (p *Pipeline) Log() *slog.Logger { return p.log }

// Operation is a kind of call.
type Operation struct {
	Name   string // as S3 has it, such as "PutObject"
	Action access.Action
	Class  usage.Class
}

// Call is a caller's wish to apply an operation.
type Call struct {
	Operation
	Caller      access.Caller
	Bucket, Key string       // decoded; either may be empty
	Version     string       // as the caller gave it, or ""
	Request     *web.Request // only its head is used, to show a script
	Script      string       // whose binding makes the call, if any: its use shows under that
}
