package monitor

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/internal/web"
)

// page is one scrape, in version 0.0.4 of Prometheus's text format.
type page struct{ text []byte }

// family takes the samples of one metric, until the page starts another.
type family struct {
	page *page
	name string
}

func (p *page) counter(name, help string) family { return p.family("counter", name, help) }
func (p *page) gauge(name, help string) family   { return p.family("gauge", name, help) }

func (p *page) family(kind, name, help string) family {
	p.text = fmt.Appendf(p.text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
	return family{p, name}
}

func (p *page) response() *web.Response {
	response := web.NewResponse(http.StatusOK, "text/plain; version=0.0.4; charset=utf-8", p.text)
	response.Header.Add("cache-control", "no-store")
	response.Header.Add("x-content-type-options", "nosniff")
	return response
}

// add writes a sample. Labels alternate between names and values.
func (f family) add(value int64, labels ...string) { f.sample(strconv.FormatInt(value, 10), labels) }

func (f family) addFloat(value float64, labels ...string) { f.sample(decimal(value), labels) }

// part returns the family under which a histogram has one kind of its samples.
func (f family) part(suffix string) family { return family{f.page, f.name + suffix} }

func (f family) sample(value string, labels []string) {
	text := append(f.page.text, f.name...) //nolint:gocritic // stored back below
	separator := byte('{')
	for i := 0; i < len(labels); i += 2 {
		text = append(append(append(text, separator), labels[i]...), '=')
		text, separator = appendQuoted(text, labels[i+1]), ','
	}
	if len(labels) > 0 {
		text = append(text, '}')
	}
	f.page.text = fmt.Appendf(text, " %s\n", value)
}

// appendQuoted differs from Go's quoting: the format has just three escapes, and must be UTF-8.
func appendQuoted(text []byte, value string) []byte {
	text = append(text, '"')
	for _, b := range []byte(strings.ToValidUTF8(value, "\ufffd")) {
		switch b {
		case '\n':
			text = append(text, '\\', 'n')
		case '\\', '"':
			text = append(text, '\\', b)
		default:
			text = append(text, b)
		}
	}
	return append(text, '"')
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}
