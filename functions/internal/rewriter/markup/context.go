package markup

import "slices"

// Namespace is the language that an element belongs to.
type Namespace int

// The namespaces.
const (
	HTML Namespace = iota
	SVG
	MathML
)

// URI returns the namespace's name in the DOM.
func (n Namespace) URI() string {
	return "http://www.w3.org/" + [...]string{"1999/xhtml", "2000/svg", "1998/Math/MathML"}[n]
}

// island is an element whose content is in a namespace of its own. Tracking
// these stands in for the tree that a browser's tokenizer takes its cues from.
type island struct {
	name    string
	content Namespace
}

func (z *Tokenizer) namespace() Namespace {
	if len(z.foreign) == 0 {
		return HTML
	}
	return z.foreign[len(z.foreign)-1].content
}

// Islands counts the nested changes of namespace, for a caller to bound.
func (z *Tokenizer) Islands() int { return len(z.foreign) }

// enter gives a start tag its namespace, and prepares for its content.
func (z *Tokenizer) enter(t *Token) {
	for z.namespace() != HTML && onlyInHTML(t) {
		z.foreign = z.foreign[:len(z.foreign)-1]
	}
	t.Namespace = z.namespace()
	content := HTML
	switch {
	case t.Name == "svg":
		t.Namespace, content = SVG, SVG
	case t.Name == "math":
		t.Namespace, content = MathML, MathML
	case t.Namespace == HTML:
		if z.mode = modeWithin(t.Name); z.mode != normal {
			z.closer = "</" + t.Name
		}
		return
	case !holdsHTML(t):
		return
	}
	if !t.SelfClosing {
		z.foreign = append(z.foreign, island{t.Name, content})
	}
}

func (z *Tokenizer) leave(t *Token) {
	if n := len(z.foreign); z.mode == normal && n > 0 && z.foreign[n-1].name == t.Name {
		z.foreign = z.foreign[:n-1]
	}
	z.mode = normal
}

func modeWithin(name string) mode {
	switch name {
	case "script":
		return script
	case "iframe", "noembed", "noframes", "noscript", "style", "textarea", "title", "xmp":
		return raw
	case "plaintext":
		return plain
	}
	return normal
}

func holdsHTML(t *Token) bool {
	switch t.Name {
	case "desc", "foreignobject", "title":
		return t.Namespace == SVG
	case "mi", "mn", "mo", "ms", "mtext":
		return t.Namespace == MathML
	case "annotation-xml":
		encoding, _ := t.Attribute("encoding")
		return t.Namespace == MathML && (Lower(encoding) == "text/html" || Lower(encoding) == "application/xhtml+xml")
	}
	return false
}

// onlyInHTML reports whether a tag ends the SVG or MathML that it is found in.
func onlyInHTML(t *Token) bool {
	switch t.Name {
	case "b", "big", "blockquote", "body", "br", "center", "code", "dd", "div", "dl", "dt", "em", "embed",
		"h1", "h2", "h3", "h4", "h5", "h6", "head", "hr", "i", "img", "li", "listing", "menu", "meta", "nobr",
		"ol", "p", "pre", "ruby", "s", "small", "span", "strike", "strong", "sub", "sup", "table", "tt", "u", "ul", "var":
		return true
	case "font":
		return slices.ContainsFunc(t.Attributes(), func(a Attribute) bool { return a.Is("color") || a.Is("face") || a.Is("size") })
	}
	return false
}
