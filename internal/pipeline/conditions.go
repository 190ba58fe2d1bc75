package pipeline

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
)

// errNotModified is how a read's conditions ask for a 304.
var errNotModified = errors.New("not modified")

// Conditions holds a request's conditional headers as sent. Empty means absent.
type Conditions struct {
	IfMatch, IfNoneMatch               string
	IfModifiedSince, IfUnmodifiedSince string

	IfSize, IfModifiedAt string // for deletes: a number of bytes, and an HTTP or RFC 3339 time
}

// ConditionsOf returns the conditions in If-Match and its three relatives.
func ConditionsOf(h web.Header) Conditions {
	return Conditions{
		IfMatch:           h.Get("if-match"),
		IfNoneMatch:       h.Get("if-none-match"),
		IfModifiedSince:   h.Get("if-modified-since"),
		IfUnmodifiedSince: h.Get("if-unmodified-since"),
	}
}

// DeleteConditionsOf adds the two conditions that only a delete can have.
func DeleteConditionsOf(h web.Header) Conditions {
	c := ConditionsOf(h)
	c.IfSize, c.IfModifiedAt = h.Get("x-amz-if-match-size"), h.Get("x-amz-if-match-last-modified-time")
	return c
}

// SourceConditionsOf returns the conditions that a copy puts on its source.
func SourceConditionsOf(h web.Header) Conditions {
	return Conditions{
		IfMatch:           h.Get("x-amz-copy-source-if-match"),
		IfNoneMatch:       h.Get("x-amz-copy-source-if-none-match"),
		IfModifiedSince:   h.Get("x-amz-copy-source-if-modified-since"),
		IfUnmodifiedSince: h.Get("x-amz-copy-source-if-unmodified-since"),
	}
}

// version is what conditions are tested against.
type version struct {
	etag     string    // without quotes; "" if there is none
	weak     bool      // etag was marked W/
	stored   string    // the ETag that listings show, if a script changed the body
	modified time.Time // zero if unknown
}

func versionOf(o *blobstore.Object) version { return version{etag: o.ETag, modified: o.Modified} }

// check evaluates the conditions in the order of RFC 9110, where an ETag
// overrides the date beside it. It fails with ErrPrecondition or errNotModified.
func (c Conditions) check(v version) error {
	if c.IfMatch != "" {
		if !web.ListsETag(c.IfMatch, v.etag, false) && !web.ListsETag(c.IfMatch, v.stored, false) {
			return ErrPrecondition
		}
	} else if order, ok := v.compare(c.IfUnmodifiedSince); ok && order > 0 {
		return ErrPrecondition
	}
	if c.IfNoneMatch != "" {
		if web.ListsETag(c.IfNoneMatch, v.etag, true) {
			return errNotModified
		}
	} else if order, ok := v.compare(c.IfModifiedSince); ok && order <= 0 {
		return errNotModified
	}
	return nil
}

// compare orders the time of the version against an HTTP date, in whole
// seconds. A malformed date counts as no date.
func (v version) compare(date string) (order int, ok bool) {
	if date == "" || v.modified.IsZero() {
		return 0, false
	}
	t, err := http.ParseTime(date)
	return v.modified.Truncate(time.Second).Compare(t), err == nil
}

// is reports whether an If-Range value names exactly this version.
func (v version) is(validator string) bool {
	if order, ok := v.compare(validator); ok {
		return order == 0
	}
	etag, weak := web.ParseETag(validator)
	return !weak && !v.weak && etag != "" && etag == v.etag
}

// onPut returns the conditions as the store checks them, atomically with a write.
func (c Conditions) onPut() blobstore.Condition { return c.onChange(blobstore.ErrNoObject) }

func (c Conditions) onChange(ifMissing error) blobstore.Condition {
	c.IfModifiedSince = "" // defined for reads only
	if c == (Conditions{}) {
		return nil
	}
	return c.against(ifMissing)
}

func (c Conditions) against(ifMissing error) blobstore.Condition {
	return func(current *blobstore.Object) error {
		switch {
		case current == nil && c.IfMatch != "":
			return ifMissing
		case current != nil && (c.check(versionOf(current)) != nil || !c.describes(current)):
			return ErrPrecondition
		default:
			return nil
		}
	}
}

// describes tests the size and the time. One that is malformed matches nothing.
func (c Conditions) describes(o *blobstore.Object) bool {
	if c.IfSize != "" && c.IfSize != strconv.FormatInt(o.Size, 10) {
		return false
	}
	if c.IfModifiedAt == "" {
		return true
	}
	t, err := time.Parse(time.RFC3339, c.IfModifiedAt)
	if err != nil {
		t, err = http.ParseTime(c.IfModifiedAt)
	}
	return err == nil && t.Unix() == o.Modified.Unix()
}

// both returns a condition that holds when a and b do. Either may be nil.
func both(a, b blobstore.Condition) blobstore.Condition {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	return func(current *blobstore.Object) error {
		if err := a(current); err != nil {
			return err
		}
		return b(current)
	}
}
