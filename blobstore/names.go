package blobstore

import (
	"fmt"
	"net/netip"
	"strings"
	"unicode/utf8"
)

// MaxKeyBytes bounds an object's key, in UTF-8.
const MaxKeyBytes = 1024

const (
	minBucketName = 3
	maxBucketName = 63
)

// CheckBucketName applies S3's rules, which make every name a host name, and
// keeps clear of the hosts that serve sites and scripts.
func CheckBucketName(name string) error {
	var reason string
	_, notAddress := netip.ParseAddr(name)
	switch {
	case len(name) < minBucketName || len(name) > maxBucketName:
		reason = fmt.Sprintf("it must have %d to %d characters", minBucketName, maxBucketName)
	case strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789.-") != "":
		reason = "it may hold only lower-case letters, digits, dots and hyphens"
	case strings.Trim(name, ".-") != name || strings.Contains(name, "..") || strings.Contains(name, ".-") || strings.Contains(name, "-."):
		reason = "each part between dots must start and end with a letter or a digit"
	case notAddress == nil:
		reason = "it must not be an IP address"
	case strings.HasSuffix(name, ".web") || strings.HasSuffix(name, ".fn"):
		reason = "it must not end in .web or .fn"
	default:
		return nil
	}
	return fmt.Errorf("%w: %s", ErrBucketName, reason)
}

func checkKey(key string) error {
	switch {
	case len(key) > MaxKeyBytes:
		return fmt.Errorf("%w: it has %d bytes, and the limit is %d", ErrKeyTooLong, len(key), MaxKeyBytes)
	case key == "":
		return fmt.Errorf("%w: it is empty", ErrKey)
	case !utf8.ValidString(key):
		return fmt.Errorf("%w: it is not UTF-8", ErrKey)
	}
	return nil
}
