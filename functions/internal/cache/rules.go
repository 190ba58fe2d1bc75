package cache

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

// admit returns how long a response may be kept, if at all, and removes the
// headers that must not be kept with it.
func admit(head *wire.CacheHead, now time.Time) time.Duration {
	h := &head.Header
	control := directives(cmp.Or(h.Get("cloudflare-cdn-cache-control"), h.Get("cdn-cache-control"), h.Get("cache-control")))
	withheld := map[string]bool{"cloudflare-cdn-cache-control": true, "content-length": true, "transfer-encoding": true}
	for _, name := range [...]string{"no-store", "no-cache", "private"} {
		fields, given := control[name]
		if given && (fields == "" || name == "no-store") {
			return 0
		}
		for field := range strings.SplitSeq(fields, ",") {
			withheld[strings.TrimSpace(field)] = true
		}
	}
	ttl := lifetime(head, control, now)
	*h = slices.DeleteFunc(*h, func(f web.Field) bool { return withheld[f.Name] })
	if h.Has("set-cookie") || head.Status == http.StatusNotModified || head.Status == http.StatusPartialContent {
		return 0
	}
	return ttl
}

func lifetime(head *wire.CacheHead, control map[string]string, now time.Time) time.Duration {
	for _, name := range [...]string{"s-maxage", "max-age"} {
		if text, given := control[name]; given {
			seconds, err := strconv.ParseUint(text, 10, 31)
			if err != nil && !errors.Is(err, strconv.ErrRange) {
				return 0
			}
			return time.Duration(seconds) * time.Second
		}
	}
	if text, given := head.Header.Lookup("expires"); given {
		expires, _ := http.ParseTime(text) // a malformed date is in the past
		return expires.Sub(now)
	}
	switch head.Status { // Cloudflare's default edge TTLs
	case http.StatusOK, http.StatusMovedPermanently:
		return 2 * time.Hour
	case http.StatusFound, http.StatusSeeOther:
		return 20 * time.Minute
	case http.StatusNotFound, http.StatusGone:
		return 3 * time.Minute
	}
	return 0
}

// directives reads a Cache-Control header, in lower case. Of repeats, the first
// counts, unless a later one has no value and so forbids more.
func directives(header string) map[string]string {
	found := map[string]string{}
	for rest := strings.ToLower(header); rest != ""; {
		var item string
		item, rest = cutItem(rest)
		name, value, _ := strings.Cut(item, "=")
		name, value = strings.TrimSpace(name), strings.Trim(value, "\" \t")
		if _, repeated := found[name]; !repeated || value == "" {
			found[name] = value
		}
	}
	return found
}

// cutItem cuts a list at its first comma outside quotes.
func cutItem(list string) (item, rest string) {
	quoted := false
	for i, c := range list {
		if quoted = quoted != (c == '"'); c == ',' && !quoted {
			return list[:i], list[i+1:]
		}
	}
	return list, ""
}

// unchanged reports whether a request's conditions say that it has the response already.
func unchanged(request, response web.Header) bool {
	if list, given := request.Lookup("if-none-match"); given {
		etag, _ := web.ParseETag(response.Get("etag"))
		return web.ListsETag(list, etag, true)
	}
	since, sinceErr := http.ParseTime(request.Get("if-modified-since"))
	modified, modifiedErr := http.ParseTime(response.Get("last-modified"))
	return sinceErr == nil && modifiedErr == nil && !modified.After(since)
}

// rangeOf returns the Range header that applies to a response, if any. A script
// could not decode a piece of an encoded body.
func rangeOf(request, response web.Header) string {
	validator, given := request.Lookup("if-range")
	current := validator == response.Get("etag") && !strings.HasPrefix(validator, "W/") || validator == response.Get("last-modified")
	if given && !current || response.Has("content-encoding") {
		return ""
	}
	return request.Get("range")
}
