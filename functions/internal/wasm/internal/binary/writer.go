package binary

import "encoding/binary"

func number(n int) []byte { return binary.AppendUvarint(nil, uint64(n)) }

func sized(content []byte) []byte { return append(number(len(content)), content...) }

// vector is a list being encoded.
type vector struct {
	count int
	items []byte
}

func (v *vector) add(parts ...[]byte) {
	v.count++
	for _, part := range parts {
		v.items = append(v.items, part...)
	}
}

// sections are the vectors of a module being encoded, by section.
type sections map[byte]*vector

func (s sections) add(id byte, parts ...[]byte) {
	if s[id] == nil {
		s[id] = new(vector)
	}
	s[id].add(parts...)
}

func (s sections) encode() []byte {
	out := []byte(preamble)
	for _, id := range []byte(sectionOrder) {
		if v := s[id]; v != nil {
			count := number(v.count)
			out = append(append(out, id), number(len(count)+len(v.items))...)
			out = append(append(out, count...), v.items...)
		}
	}
	return out
}

func (s sections) export(field string, kind Kind, index int) {
	s.add(exportSection, name(field), []byte{byte(kind)}, number(index))
}

func name(text string) []byte { return sized([]byte(text)) }
