package web

import "strings"

// ListsETag reports whether a list of ETags, or "*", includes etag.
func ListsETag(list, etag string, acceptWeak bool) bool {
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimSpace(item)
		if tag, weak := ParseETag(item); item == "*" || tag == etag && etag != "" && (acceptWeak || !weak) {
			return true
		}
	}
	return false
}

// ParseETag accepts an ETag without its quotes, as S3 does.
func ParseETag(text string) (etag string, weak bool) {
	text, weak = strings.CutPrefix(text, "W/")
	return strings.Trim(text, `"`), weak
}
