package sigv4

import (
	"net/http"
	"strconv"
	"time"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

const (
	stampLayout = "20060102T150405Z"
	dayLength   = len("20060102")

	maxSkew            = 15 * time.Minute // as on AWS
	maxLifetimeSeconds = 7 * 24 * 60 * 60 // of a presigned URL, as on AWS
)

// Stamp returns when a request's headers say that it was signed, and refuses a
// time that is not about now.
func Stamp(h web.Header, now time.Time) (string, error) {
	stamp, ok := h.Lookup("x-amz-date")
	if !ok {
		stamp = h.Get("date")
	}
	signed, err := time.Parse(stampLayout, stamp)
	if err != nil {
		signed, err = parseHTTPDate(stamp)
		stamp = signed.UTC().Format(stampLayout)
	}
	if err != nil || signed.Unix() < 0 {
		return "", s3err.New(s3err.AccessDenied, "A signed request needs a valid Date or x-amz-date header.")
	}
	if now.Sub(signed).Abs() > maxSkew {
		return "", s3err.New(s3err.RequestTimeTooSkewed, "The request's time is more than %v from the server's.", maxSkew).
			With("RequestTime", stamp).
			With("ServerTime", now.UTC().Format(time.RFC3339)).
			With("MaxAllowedSkewMilliseconds", strconv.FormatInt(maxSkew.Milliseconds(), 10))
	}
	return stamp, nil
}

func parseHTTPDate(text string) (time.Time, error) {
	for _, layout := range [...]string{time.RFC1123Z, "Mon, 2 Jan 2006 15:04:05 UTC"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return http.ParseTime(text)
}

func checkLifetime(stamp, expires string, now time.Time) error {
	const malformed = s3err.AuthorizationQueryParametersError
	signed, err := time.Parse(stampLayout, stamp)
	if err != nil {
		return s3err.New(malformed, "X-Amz-Date must be a time such as %s.", stampLayout)
	}
	seconds, err := strconv.ParseInt(expires, 10, 32)
	if err != nil || seconds > maxLifetimeSeconds {
		return s3err.New(malformed, "X-Amz-Expires must be a number of seconds, %d at most.", maxLifetimeSeconds)
	}
	if signed.Sub(now) > maxSkew {
		return s3err.New(s3err.AccessDenied, "Request is not valid yet")
	}
	if end := signed.Add(time.Duration(seconds) * time.Second); seconds <= 0 || !now.Before(end) {
		return Expired(end, now)
	}
	return nil
}

// Expired refuses a presigned URL whose life ended at end.
func Expired(end, now time.Time) error {
	return s3err.New(s3err.AccessDenied, "Request has expired").
		With("Expires", end.UTC().Format(time.RFC3339)).
		With("ServerTime", now.UTC().Format(time.RFC3339))
}
