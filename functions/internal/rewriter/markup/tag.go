package markup

import "bytes"

// tagState is as much of the standard's states as decides where a tag ends.
type tagState int

const (
	inTagName tagState = iota
	beforeName
	inName // or in the space after it
	beforeValue
	inValue
	inSingleQuotes
	inDoubleQuotes
)

func (z *Tokenizer) readTag(t *Token, kind Kind, start int) int {
	end, found := z.findTagEnd(start)
	if !found {
		t.Kind = Stray
		return z.remainder()
	}
	n := start
	for !endsName(z.unread[n]) {
		n++
	}
	t.Kind, t.Data = kind, z.unread[start:n:n]
	t.Name, t.SelfClosing = Lower(t.Data), z.tag == beforeName && z.unread[end-1] == '/'
	return end + 1
}

func (z *Tokenizer) findTagEnd(start int) (end int, found bool) {
	in := z.unread
	for i := max(start, z.searched); i < len(in); i++ {
		switch c := in[i]; {
		case z.tag >= inSingleQuotes:
			n := bytes.IndexByte(in[i:], `'"`[z.tag-inSingleQuotes])
			if n < 0 {
				i = len(in)
			} else {
				i, z.tag = i+n, beforeName
			}
		case c == '>':
			return i, true
		default:
			z.tag = z.tag.after(c)
		}
	}
	z.searched = len(in)
	return 0, false
}

func (s tagState) after(c byte) tagState {
	switch {
	case isSpace(c):
		if s == inTagName || s == inValue {
			return beforeName
		}
	case s == beforeValue && c == '\'':
		return inSingleQuotes
	case s == beforeValue && c == '"':
		return inDoubleQuotes
	case s == beforeValue, s == inValue:
		return inValue
	case c == '/':
		return beforeName
	case s == beforeName:
		return inName
	case s == inName && c == '=':
		return beforeValue
	}
	return s
}
