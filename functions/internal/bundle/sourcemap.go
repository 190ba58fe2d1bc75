package bundle

import (
	"bytes"
	"encoding/json"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// maxKeptBytes bounds a source that is kept for editing, since the map goes to every runner.
const maxKeptBytes = 1 << 20

type sourceMap struct {
	Version  int      `json:"version"`
	Sources  []string `json:"sources"`
	Contents []string `json:"sourcesContent,omitempty"`
	Names    []string `json:"names"`
	Mappings string   `json:"mappings"`
}

// tidyMap names sources as their author would. It adds the text of the main module
// if that alone would build the same program. A map that is too large is dropped,
// since traces can do without.
func (b *build) tidyMap(text []byte) string {
	var m sourceMap
	if json.Unmarshal(text, &m) != nil {
		return ""
	}
	var own []int
	for i, source := range m.Sources {
		if m.Sources[i] = entryName; authored(source) {
			m.Sources[i], own = strings.TrimPrefix(source, uploadNamespace+":"), append(own, i)
		}
	}
	if len(own) == 1 && m.Sources[own[0]] == path.Clean(b.main) && b.selfContained() {
		whole := m
		whole.Contents = make([]string, len(m.Sources))
		whole.Contents[own[0]] = string(b.text)
		if encoded := whole.encode(); encoded != "" {
			return encoded
		}
	}
	return m.encode()
}

// selfContained reports whether the program owes nothing to options or attachments,
// which no version records, and its main module is text that was written, not generated.
func (b *build) selfContained() bool {
	plain := len(b.Define)+len(b.Alias)+len(b.Globals)+len(b.attached.byName) == 0 && b.TSConfig+b.JSXFactory+b.JSXFragment == ""
	return plain && len(b.text) <= maxKeptBytes && utf8.Valid(b.text) && !bytes.Contains(b.text, []byte("sourceMappingURL="))
}

func (m sourceMap) encode() string {
	text, err := json.Marshal(m)
	if err != nil || len(text) > limits.SourceMapBytes {
		return ""
	}
	return string(text)
}

// authored tells a script's own sources from those that the bundler adds.
func authored(source string) bool {
	return source != entryName && !strings.HasPrefix(source, builtinNamespace+":") && !strings.HasPrefix(source, "node:")
}

// Source returns the one file that b was built from, if its map has the text.
func Source(b Bundle) (Module, bool) {
	var m sourceMap
	if json.Unmarshal([]byte(b.SourceMap), &m) != nil || len(m.Contents) != len(m.Sources) {
		return Module{}, false
	}
	types := map[string]string{".js": javaScriptType, ".mjs": javaScriptType, ".ts": typeScriptType, ".mts": typeScriptType}
	for i, text := range m.Contents {
		if contentType := types[path.Ext(m.Sources[i])]; text != "" && contentType != "" {
			return Module{Name: path.Base(m.Sources[i]), ContentType: contentType, Content: []byte(text)}, true
		}
	}
	return Module{}, false
}
