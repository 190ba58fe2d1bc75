package bundle

import (
	"encoding/json"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

type sourceMap struct {
	Version  int      `json:"version"`
	Sources  []string `json:"sources"`
	Names    []string `json:"names"`
	Mappings string   `json:"mappings"`
}

// tidyMap names sources as their author would. A map that is too large is dropped,
// since traces can do without.
func tidyMap(text []byte) string {
	var m sourceMap
	if json.Unmarshal(text, &m) != nil {
		return ""
	}
	for i, source := range m.Sources {
		if m.Sources[i] = entryName; authored(source) {
			m.Sources[i] = strings.TrimPrefix(source, uploadNamespace+":")
		}
	}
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
