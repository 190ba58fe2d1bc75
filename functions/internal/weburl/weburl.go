// Package weburl parses the URLs that scripts give, by the URL Standard.
package weburl

import "github.com/nlnwa/whatwg-url/url"

// Parse parses an absolute URL. Its setters, and references resolved against it,
// follow the same rules.
func Parse(text string) (*url.Url, error) {
	// The standard added "^" to the set after the library was written.
	return url.NewParser(url.WithPathPercentEncodeSet(url.PathPercentEncodeSet.Set('^'))).Parse(text)
}
