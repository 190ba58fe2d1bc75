package selector

import (
	"slices"

	"github.com/ledgestore/ledge/functions/internal/rewriter/markup"
)

// element is all that a selector can know when a start tag arrives.
type element struct {
	*markup.Token
	decode        func([]byte) string
	child, ofType int // its place among its siblings, from 1
}

type test func(*element) bool

// step is a compound selector, and what must come after it.
type step struct {
	test   test
	next   *step // nil for the last
	direct bool  // next is for children, not for all descendants
}

// Selector is a parsed list of selectors. It never changes.
type Selector struct {
	firsts      []*step
	countsTypes bool
}

// thread is a selector's progress: a step that an element may now take.
type thread struct {
	*step
	selector int
}

// level is an open element, or the document.
type level struct {
	anywhere, direct int // how many threads of each kind its ancestors began
	children         int
	types            map[string]int
}

// Matcher follows a document's open elements, and runs selectors over them from
// left to right, so that a tag costs the same at any depth.
type Matcher struct {
	decode           func([]byte) string
	anywhere, direct []thread
	running          map[thread]bool // what ancestors added to anywhere
	levels           []level
	countsTypes      bool

	// Kept to save allocations.
	element element
	matched []int
}

// NewMatcher returns a matcher at the start of a document, whose text decode reads.
func NewMatcher(selectors []*Selector, decode func([]byte) string) *Matcher {
	m := &Matcher{decode: decode, running: map[thread]bool{}, levels: []level{{}}}
	for i, s := range selectors {
		m.countsTypes = m.countsTypes || s.countsTypes
		for _, first := range s.firsts {
			m.anywhere = append(m.anywhere, thread{first, i})
		}
	}
	return m
}

// Open enters an element, and returns the indexes of the selectors that match
// it, in order. They last until the next call.
func (m *Matcher) Open(tag *markup.Token) []int {
	parent := &m.levels[len(m.levels)-1]
	parent.children++
	m.element = element{Token: tag, decode: m.decode, child: parent.children}
	if m.countsTypes {
		if parent.types == nil {
			parent.types = map[string]int{}
		}
		parent.types[tag.Name]++
		m.element.ofType = parent.types[tag.Name]
	}
	anywhere, direct := m.anywhere, m.direct[parent.direct:]
	m.levels = append(m.levels, level{anywhere: len(m.anywhere), direct: len(m.direct)})
	m.matched = m.matched[:0]
	m.advance(anywhere)
	m.advance(direct)
	slices.Sort(m.matched)
	return slices.Compact(m.matched)
}

func (m *Matcher) advance(threads []thread) {
	for _, t := range threads {
		switch next := (thread{t.next, t.selector}); {
		case !t.test(&m.element):
		case t.next == nil:
			m.matched = append(m.matched, t.selector)
		case t.direct:
			m.direct = append(m.direct, next)
		case !m.running[next]:
			m.running[next] = true
			m.anywhere = append(m.anywhere, next)
		}
	}
}

// Close leaves the innermost open element.
func (m *Matcher) Close() {
	last := len(m.levels) - 1
	closed := m.levels[last]
	for _, t := range m.anywhere[closed.anywhere:] {
		delete(m.running, t)
	}
	m.levels, m.anywhere, m.direct = m.levels[:last], m.anywhere[:closed.anywhere], m.direct[:closed.direct]
}
