package site

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/internal/website"
)

func redirect(status int, location string) *web.Response {
	response := page(status, "This page is at "+location)
	response.Header.Add("location", location)
	return response
}

// redirectToFolder escapes the key afresh. A browser would take "//host" or
// "/\host" for another site, so neither may begin the location.
func redirectToFolder(key, query string) *web.Response {
	path := escapeKey(key + "/")
	if rest, ok := strings.CutPrefix(path, "/"); ok {
		path = "%2F" + rest
	}
	return redirect(http.StatusFound, withQuery("/"+path, query))
}

// redirectByRule takes what the rule's author wrote as part of a URL, so that it
// may hold a query or a fragment. What the visitor wrote stays part of a key.
func redirectByRule(rule website.Rule, key string, r *web.Request) *web.Response {
	to, path := rule.Redirect, escapeKey(key)
	switch {
	case to.Key != nil:
		path = escapeStray(*to.Key)
	case to.Prefix != nil:
		path = escapeStray(*to.Prefix) + escapeKey(key[len(rule.Prefix):])
	}
	location := cmp.Or(to.Protocol, r.Scheme) + "://" + strings.TrimSuffix(cmp.Or(to.Host, r.Host), "/") + "/" + path
	return redirect(cmp.Or(to.Status, http.StatusMovedPermanently), withQuery(location, r.Query))
}

func withQuery(location, query string) string {
	if query == "" || strings.Contains(location, "?") {
		return location
	}
	return location + "?" + escapeStray(query)
}

func escapeKey(key string) string { return (&url.URL{Path: key}).EscapedPath() }

// escapeStray escapes only the bytes that no part of a URL can hold.
func escapeStray(text string) string {
	var escaped []byte
	for _, b := range []byte(text) {
		if b <= ' ' || b > '~' || strings.IndexByte(`"<>\`, b) >= 0 {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		} else {
			escaped = append(escaped, b)
		}
	}
	return string(escaped)
}
