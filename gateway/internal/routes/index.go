package routes

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
)

const maxHostBytes = 253

// index is every record at one moment, arranged for matching. It never changes.
type index struct {
	changes uint64 // how many the table had seen before this was read

	routes   map[string]entry   // by pattern
	byHost   map[string][]entry // the most specific first
	bySuffix map[string][]entry // the same, for hosts that start with *
	hidden   map[string]bool    // the scripts whose own host is off

	patternsOf, domainsOf map[string][]string // by script, in order
}

type entry struct {
	Route
	pattern  pattern
	revision kvstore.Revision
}

func newIndex(changes uint64) *index {
	return &index{
		changes: changes,
		routes:  map[string]entry{}, byHost: map[string][]entry{}, bySuffix: map[string][]entry{}, hidden: map[string]bool{},
		patternsOf: map[string][]string{}, domainsOf: map[string][]string{},
	}
}

func (x *index) add(record kvstore.Entry) (err error) {
	if script, ok := strings.CutPrefix(record.Key, hiddenPrefix); ok {
		x.hidden[script] = true
		return nil
	}
	e := entry{Route: Route{Pattern: strings.TrimPrefix(record.Key, patternPrefix)}, revision: record.Revision}
	if e.pattern, err = parse(e.Pattern); err == nil {
		err = json.Unmarshal(record.Value, &e.Route)
	}
	if err != nil {
		return fmt.Errorf("decode route %q: %w", e.Pattern, err)
	}
	x.routes[e.Pattern] = e
	x.patternsOf[e.Script] = append(x.patternsOf[e.Script], e.Pattern)

	lists := x.byHost
	if e.pattern.anyHost {
		lists = x.bySuffix
	}
	list := lists[e.pattern.host]
	at, _ := slices.BinarySearchFunc(list, e, func(a, b entry) int { return a.pattern.compare(b.pattern) })
	lists[e.pattern.host] = slices.Insert(list, at, e)
	return nil
}

// match returns the script of the most specific route that matches, or "". The
// host counts before the path: first the exact one, then the longest suffix.
func (x *index) match(r *web.Request) string {
	host := hosts.Name(r.Host)
	if len(x.routes) == 0 || len(host) > maxHostBytes {
		return ""
	}
	var path string
	first := func(list []entry) (script string, ok bool) {
		for _, e := range list {
			if path == "" {
				path = normal(r.Path)
			}
			if e.pattern.matches(r.Scheme, path, r.Query != "") {
				return e.Script, true
			}
		}
		return "", false
	}
	script, ok := first(x.byHost[host])
	for i := 0; !ok && i < len(host) && len(x.bySuffix) > 0; i++ {
		script, ok = first(x.bySuffix[host[i:]])
	}
	return script
}
