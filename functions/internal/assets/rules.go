package assets

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

const (
	autoSlash  = "auto-trailing-slash"
	forceSlash = "force-trailing-slash"
	dropSlash  = "drop-trailing-slash"
	singlePage = "single-page-application"
	errorPage  = "404-page"
	none       = "none"

	maxWarnings = 20
)

// Rules say how files are served. Their JSON is the assets config of Cloudflare's API.
type Rules struct {
	HTMLHandling     string      `json:"html_handling,omitempty"`
	NotFoundHandling string      `json:"not_found_handling,omitempty"`
	WorkerFirst      WorkerFirst `json:"run_worker_first,omitempty"`

	// The text of the files of these names.
	Headers   string `json:"_headers,omitempty"`
	Redirects string `json:"_redirects,omitempty"`
}

// WorkerFirst lists the paths that go to the script even if a file matches, and
// after a "!" those that never do. In JSON, true stands for every path.
type WorkerFirst []string

// UnmarshalJSON accepts a list, true or false.
func (w *WorkerFirst) UnmarshalJSON(data []byte) error {
	var always bool
	if json.Unmarshal(data, &always) != nil {
		return json.Unmarshal(data, (*[]string)(w))
	}
	if *w = nil; always {
		*w = WorkerFirst{"/*"}
	}
	return nil
}

// Check reports what is wrong with the rules. As on Cloudflare, a faulty line
// of _headers or _redirects is only passed over, with a warning.
func (r Rules) Check() (warnings []string, err error) {
	if max(len(r.Headers), len(r.Redirects)) > limits.RuleFileBytes {
		return nil, fmt.Errorf("_headers and _redirects may each be at most %d MiB", limits.RuleFileBytes>>20)
	}
	err = cmp.Or(oneOf("html_handling", r.HTMLHandling, autoSlash, forceSlash, dropSlash, none),
		oneOf("not_found_handling", r.NotFoundHandling, singlePage, errorPage, none), r.WorkerFirst.check())
	if err != nil {
		return nil, err
	}
	_, warnings = r.compile()
	return warnings, nil
}

func oneOf(name, value string, choices ...string) error {
	if value != "" && !slices.Contains(choices, value) {
		return fmt.Errorf("%s must be one of %s, not %.40q", name, strings.Join(choices, ", "), value)
	}
	return nil
}

func (w WorkerFirst) check() error {
	if len(w) > limits.WorkerFirstRules {
		return fmt.Errorf("run_worker_first has %d rules; the limit is %d", len(w), limits.WorkerFirstRules)
	}
	positive := len(w) == 0
	for _, rule := range w {
		path, negative := strings.CutPrefix(rule, "!")
		if !strings.HasPrefix(path, "/") || len(rule) > limits.AssetPathBytes {
			return fmt.Errorf("the run_worker_first rule %.80q must start with / or !/ and be at most %d bytes", rule, limits.AssetPathBytes)
		}
		positive = positive || !negative
	}
	if !positive {
		return errors.New(`run_worker_first needs a rule that does not start with a "!"`)
	}
	return nil
}

// router is Rules, compiled.
type router struct {
	html, notFound    string
	toScript, toFiles []glob // the two kinds of WorkerFirst
	redirects         redirects
	headers           []headerRule
}

func (r Rules) compile() (c router, warnings []string) {
	warn := func(file string) func(int, error) {
		return func(line int, err error) {
			if len(warnings) < maxWarnings {
				warnings = append(warnings, fmt.Sprintf("%s, line %d is ignored: %v", file, line, err))
			}
		}
	}
	c = router{html: cmp.Or(r.HTMLHandling, autoSlash), notFound: r.NotFoundHandling}
	c.redirects = parseRedirects(r.Redirects, c.html, warn("_redirects"))
	c.headers = parseHeaders(r.Headers, warn("_headers"))
	for _, rule := range r.WorkerFirst {
		if path, negative := strings.CutPrefix(rule, "!"); negative {
			c.toFiles = append(c.toFiles, strings.Split(path, "*"))
		} else {
			c.toScript = append(c.toScript, strings.Split(path, "*"))
		}
	}
	return c, warnings
}

// lines yields each line that says something, with its number.
func lines(text string, warn func(int, error)) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
			number++
			switch line = strings.TrimSpace(line); {
			case line == "" || line[0] == '#':
			case len(line) > limits.RuleLineBytes:
				warn(number, fmt.Errorf("it is longer than %d bytes", limits.RuleLineBytes))
			case !yield(number, line):
				return
			}
		}
	}
}
