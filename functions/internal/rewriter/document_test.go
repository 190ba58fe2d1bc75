package rewriter

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/ledgestore/ledge/functions/internal/rewriter/selector"
)

// BenchmarkUnmatchedPage is the cost of the parts of a page that no handler wants.
// It must stay well within limits.CPUPerMiB.
func BenchmarkUnmatchedPage(b *testing.B) {
	parsed, err := selector.Parse(`.ad, nav a[href^="http:"]`)
	if err != nil {
		b.Fatal(err)
	}
	d := newDocument(&rewriter{selectors: []*selector.Selector{parsed}, elementRules: []rule{{}}}, charset{unicode.UTF8})
	page := []byte(strings.Repeat(`<li class="item"><a href="/a/path?q=1">Some words to read</a></li>`, 1000))
	b.SetBytes(int64(len(page)))
	for b.Loop() {
		d.out.ready = d.out.ready[:0]
		err := d.tokens.Feed(page, false)
		for more := true; more && err == nil; {
			more, err = d.next()
		}
		if err != nil || len(d.out.ready) != len(page) {
			b.Fatalf("%d of %d bytes: %v", len(d.out.ready), len(page), err)
		}
	}
}
