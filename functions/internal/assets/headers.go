package assets

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/internal/web"
)

// headerRule is one URL of a _headers file, with the lines beneath it.
type headerRule struct {
	url   pattern
	set   web.Header
	unset []string
}

func parseHeaders(text string, warn func(int, error)) (rules []headerRule) {
	open := false // the latest URL was accepted
	for number, line := range lines(text, warn) {
		var err error
		switch {
		case line[0] != '/' && !isExternal(strings.Fields(line)[0]):
			if err = errors.New("it is not beneath a valid URL"); open {
				err = rules[len(rules)-1].add(line)
			}
		case len(rules) == limits.HeaderRules:
			open, err = false, fmt.Errorf("the limit is %d URLs", limits.HeaderRules)
		default:
			var url pattern
			url, err = parsePattern(escapeURL(line))
			if open = err == nil; open {
				rules = append(rules, headerRule{url: url})
			}
		}
		if err != nil {
			warn(number, err)
		}
	}
	return rules
}

func (r *headerRule) add(line string) error {
	line, unset := strings.CutPrefix(line, "! ")
	name, value, _ := strings.Cut(line, ":")
	name, value = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
	switch {
	case !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) || unset != (value == ""):
		return errors.New(`it must be "Name: value" or "! Name"`)
	case slices.Contains([]string{"content-length", "transfer-encoding", "connection"}, name):
		return fmt.Errorf("only the server sets %s", name)
	case unset:
		r.unset = append(r.unset, name)
	default:
		r.set.Add(name, value)
	}
	return nil
}

// decorate applies every rule that matches. The first to set a header replaces
// the default, and later ones add to it.
func (c *router) decorate(h *web.Header, host, path string) {
	var custom web.Header
	for _, rule := range c.headers {
		parts := rule.url.match(host, path)
		if parts == nil {
			continue
		}
		for _, name := range rule.unset {
			h.Delete(name)
			custom.Delete(name)
		}
		for _, f := range rule.set {
			h.Delete(f.Name)
			value := parts.Replace(f.Value)
			if i := slices.IndexFunc(custom, func(old web.Field) bool { return old.Name == f.Name }); i >= 0 && f.Name != "set-cookie" {
				custom[i].Value += ", " + value
			} else {
				custom.Add(f.Name, value)
			}
		}
	}
	*h = append(*h, custom...)
}
