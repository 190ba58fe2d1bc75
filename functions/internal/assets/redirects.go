package assets

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// redirects is a _redirects file. The first line that matches wins, so a plain
// path counts as dynamic once a pattern has come before it.
type redirects struct {
	static  map[string]redirect
	dynamic []redirect
}

type redirect struct {
	from   pattern // if dynamic
	to     string
	status int // 200 serves the file at to
}

func parseRedirects(text, html string, warn func(int, error)) redirects {
	r := redirects{static: map[string]redirect{}}
	for number, line := range lines(text, warn) {
		from, rule, err := parseRedirect(line, html)
		if err == nil {
			err = r.add(from, rule)
		}
		if err != nil {
			warn(number, err)
		}
	}
	return r
}

func parseRedirect(line, html string) (from string, r redirect, err error) {
	words := strings.Fields(line)
	if i := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); i >= 0 {
		words = words[:i]
	}
	if len(words) == 2 {
		words = append(words, "302")
	}
	if len(words) != 3 {
		return "", r, errors.New("it must be a path, a destination and perhaps a status")
	}
	from, _, _ = strings.Cut(escapeURL(words[0]), "?")
	r.to = escapeURL(words[1])
	r.status, _ = strconv.Atoi(words[2]) // zero is refused below
	if !isExternal(r.to) && r.to[0] != '/' {
		r.to = "/" + r.to
	}
	toIndex := !isExternal(r.to) && strings.HasSuffix(strings.TrimSuffix(r.to, ".html"), "/index")
	switch {
	case isExternal(from):
		err = errors.New("only a path can be redirected, not a host")
	case !slices.Contains([]int{200, 301, 302, 303, 307, 308}, r.status):
		err = fmt.Errorf("the status must be 200, 301, 302, 303, 307 or 308, not %.20q", words[2])
	case r.status == http.StatusOK && isExternal(r.to):
		err = errors.New("status 200 needs a path as its destination")
	case toIndex && (strings.HasSuffix(from, "/*") || strings.HasSuffix(from, "/") && html != none):
		err = errors.New("it would loop, since an index page is redirected to its folder")
	}
	return "/" + strings.TrimPrefix(from, "/"), r, err
}

func (r *redirects) add(from string, rule redirect) (err error) {
	_, repeated := r.static[from]
	dynamic := len(r.dynamic) > 0 || isDynamic(from)
	switch {
	case repeated:
		return errors.New("an earlier line has the same path")
	case dynamic && len(r.dynamic) == limits.DynamicRedirects:
		return fmt.Errorf("the limit is %d lines from the first * or placeholder on", limits.DynamicRedirects)
	case dynamic:
		if rule.from, err = parsePattern(from); err == nil {
			r.dynamic = append(r.dynamic, rule)
		}
	case len(r.static) == limits.StaticRedirects:
		return fmt.Errorf("the limit is %d plain paths", limits.StaticRedirects)
	default:
		r.static[from] = rule
	}
	return err
}

// find returns where a path leads, or a status of zero.
func (r *redirects) find(path string) (to string, status int) {
	if rule, ok := r.static[path]; ok {
		return rule.to, rule.status
	}
	for _, rule := range r.dynamic {
		if parts := rule.from.match("", path); parts != nil {
			if to = parts.Replace(rule.to); !isExternal(rule.to) {
				to = "/" + strings.TrimLeft(to, `/\`) // a visitor's path must not name another host
			}
			return to, rule.status
		}
	}
	return "", 0
}

func isExternal(url string) bool {
	scheme, _, found := strings.Cut(url, "//")
	return found && !strings.ContainsAny(scheme, "/?#") && (scheme == "" || strings.HasSuffix(scheme, ":"))
}

// withQuery carries a request's query over to a destination that has none.
func withQuery(to, query string) string {
	url, _, _ := strings.Cut(to, "#")
	if query == "" || strings.Contains(url, "?") {
		return to
	}
	return url + "?" + query + to[len(url):]
}
