package markup

import "bytes"

// mode is the rule by which text ends.
type mode int

const (
	normal        mode = iota // at any markup
	raw                       // at the element's own end tag
	plain                     // never
	cdata                     // at cdataEnd
	script                    // as raw
	scriptComment             // as raw, after "<!--"
	scriptNested              // not yet: "<script" has come after "<!--"
)

const cdataEnd = "]]>"

// verdict is the answer to a question about input that may be incomplete.
type verdict int

const (
	no verdict = iota
	maybe
	yes
)

// begins compares the start of in with a lower-case prefix.
func begins(in []byte, prefix string) verdict {
	for i := range min(len(in), len(prefix)) {
		if lower(in[i]) != prefix[i] {
			return no
		}
	}
	if len(in) < len(prefix) {
		return maybe
	}
	return yes
}

// beginsTag is begins for a prefix that must end a tag's name.
func beginsTag(in []byte, prefix string) verdict {
	switch v := begins(in, prefix); {
	case v != yes:
		return v
	case len(in) == len(prefix):
		return maybe
	case endsName(in[len(prefix)]):
		return yes
	}
	return no
}

// opensMarkup looks at input that begins with "<".
func opensMarkup(in []byte) verdict {
	switch {
	case len(in) == 1, len(in) == 2 && in[1] == '/':
		return maybe
	case isLetter(in[1]), in[1] == '/', in[1] == '!', in[1] == '?':
		return yes
	}
	return no
}

// text counts the bytes that are surely text.
func (z *Tokenizer) text() int {
	in := z.unread
	for i := 0; z.mode != plain; i++ {
		n := z.nextSuspect(in[i:])
		if n < 0 {
			break
		}
		i += n
		if v := z.endsText(in[i:]); v == yes || v == maybe && !z.last {
			return i
		}
	}
	return len(in)
}

// nextSuspect finds the next byte that might end text or change the mode.
func (z *Tokenizer) nextSuspect(in []byte) int {
	switch z.mode {
	case cdata:
		return bytes.IndexByte(in, ']')
	case scriptComment, scriptNested:
		return bytes.IndexAny(in, "<-")
	}
	return bytes.IndexByte(in, '<')
}

func (z *Tokenizer) endsText(in []byte) verdict {
	// shift changes the mode at something that is itself text.
	shift := func(v verdict, to mode) verdict {
		if v == yes {
			z.mode = to
			return no
		}
		return v
	}
	switch z.mode {
	case normal:
		return opensMarkup(in)
	case cdata:
		return begins(in, cdataEnd)
	case script:
		return max(beginsTag(in, z.closer), shift(begins(in, "<!--"), scriptComment))
	case scriptComment:
		return max(beginsTag(in, z.closer), shift(begins(in, "-->"), script), shift(beginsTag(in, "<script"), scriptNested))
	case scriptNested:
		return max(shift(begins(in, "-->"), script), shift(beginsTag(in, z.closer), scriptComment))
	}
	return beginsTag(in, z.closer)
}
