package policy

import (
	"time"

	"github.com/ledgestore/ledge/internal/web"
)

// Scope is what an action is applied to.
type Scope uint8

// The scopes.
const (
	OnBucket Scope = iota
	OnObject
	SomeObject // asks whether there could be a key for which the action is allowed
)

// Request is all that a policy can ask about.
type Request struct {
	User                 string // "" if anonymous
	Action               string
	Scope                Scope
	Bucket, Key, Version string
	Owner                string // of the bucket
	HTTP                 *web.Request
	Now                  time.Time

	Tags   map[string]string // of the existing object
	Prefix string            // if set, stands for a listing's prefix

	// Creates is false for the steps of a multipart upload before its last.
	Creates bool

	// Asked describes what is being stored, as the headers of a PUT would. It is
	// not consulted if Deferred, which means that another step is judged by it.
	Asked    web.Header
	Deferred bool
}

// resource returns the ARN of what is acted on, without arnPrefix.
func (r *Request) resource() string {
	if r.Scope == OnBucket {
		return r.Bucket
	}
	return r.Bucket + "/" + r.Key
}
