// Package adminapi is ledge's own management API as both ends see it: the JSON
// that it speaks, a client, and the record by which a local server is found.
package adminapi

import (
	"time"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/usage"
)

// Prefix starts the path of every route.
const Prefix = "/ledge/v1"

// Error is the body of every refusal.
type Error struct {
	Status  int    `json:"status"`
	Message string `json:"error"`
}

func (e *Error) Error() string { return e.Message }

// Server says where a server's objects, sites and scripts are.
type Server struct {
	Endpoint string `json:"endpoint"` // the URL for S3 clients
	Domain   string `json:"domain"`
}

// Identity is whose key a request carried.
type Identity struct {
	User      string `json:"user"`
	AccessKey string `json:"access_key"`
	Root      bool   `json:"root"`
	ReadOnly  bool   `json:"read_only,omitempty"`
}

// NewBucket asks for a private bucket that the caller owns.
type NewBucket struct {
	Name string `json:"name"`
}

// Versioning says whether a bucket keeps what is overwritten or deleted from now on.
type Versioning struct {
	Enabled *bool `json:"enabled"` // required
}

// Bucket is a bucket and its settings.
type Bucket struct {
	Name         string    `json:"name"`
	Owner        string    `json:"owner"`
	Created      time.Time `json:"created"`
	Public       bool      `json:"public"`
	PublicPolicy bool      `json:"public_policy,omitempty"` // its policy grants something to anyone
	Blocked      bool      `json:"blocked,omitempty"`       // its public access block overrides both
	Website      bool      `json:"website"`                 // it has a website configuration
	SinglePage   bool      `json:"single_page,omitempty"`
	URL          string    `json:"url"` // of the bucket as a site
	Script       string    `json:"script,omitempty"`
	Anonymous    bool      `json:"anonymous,omitempty"`
	Versioning   string    `json:"versioning,omitempty"` // "enabled" or "suspended"
}

// Visibility says whether anyone may read a bucket's objects.
type Visibility struct {
	Public *bool `json:"public"` // required
}

// Attachment puts a script in front of a bucket.
type Attachment struct {
	Script    string `json:"script"`
	Anonymous bool   `json:"anonymous,omitempty"` // it also gets unsigned requests that would be refused
}

// Deployment is a new version of a script.
type Deployment struct {
	Bundle functions.Bundle `json:"bundle"`
	functions.DeployOptions
	functions.Note
	Keep   []functions.BindingKind `json:"keep_bindings,omitempty"` // beside secrets, which always stay
	Assets *functions.DraftAssets  `json:"assets,omitempty"`

	Migrations functions.Migrations `json:"migrations,omitzero"`

	// These describe what is to be created for a binding if it is missing, by id.
	DatabaseNames map[string]string `json:"database_names,omitempty"`
	Hyperdrives   map[string]string `json:"hyperdrives,omitempty"` // connection strings

	// Standby stores the version and changes nothing else.
	Standby bool `json:"standby,omitempty"`

	Crons   []string `json:"crons,omitzero"` // nil leaves them as they are
	Routing Routing  `json:"routing,omitzero"`

	// Bucket, if set, gets the script attached. Other attachments stay.
	Bucket    string `json:"bucket,omitempty"`
	Anonymous bool   `json:"anonymous,omitempty"`
}

// Script is a deployed script. The answer to a deploy has the version that it made, live or not.
type Script struct {
	functions.Script
	Routing
	URL     string   `json:"url"`
	Buckets []string `json:"buckets"`           // that it is attached to
	Created []string `json:"created,omitempty"` // the bindings whose bucket or namespace this deploy made
}

// Usage is a month's use, in all and by bucket.
type Usage = usage.Report
