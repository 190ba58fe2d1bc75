package notify

import "strings"

// Kind is a kind of change, spelled as the eventName of S3's messages.
type Kind string

// The kinds. As on S3, what a lifecycle rule expires is not ObjectRemoved.
const (
	Put           Kind = "ObjectCreated:Put"
	Post          Kind = "ObjectCreated:Post"
	Copy          Kind = "ObjectCreated:Copy"
	Complete      Kind = "ObjectCreated:CompleteMultipartUpload"
	Delete        Kind = "ObjectRemoved:Delete"
	DeleteMarker  Kind = "ObjectRemoved:DeleteMarkerCreated"
	Expire        Kind = "LifecycleExpiration:Delete"
	ExpiredMarker Kind = "LifecycleExpiration:DeleteMarkerCreated"
)

func kinds() []Kind {
	return []Kind{Put, Post, Copy, Complete, Delete, DeleteMarker, Expire, ExpiredMarker}
}

// Creates reports whether the change leaves a new object.
func (k Kind) Creates() bool { return k.in("s3:ObjectCreated:*") }

// in reports whether an event of a rule is k, or k's family.
func (k Kind) in(event string) bool {
	name, ok := strings.CutPrefix(event, "s3:")
	family, _, _ := strings.Cut(string(k), ":")
	rest, related := strings.CutPrefix(name, family)
	return ok && (name == string(k) || related && rest == ":*")
}
