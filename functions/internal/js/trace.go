package js

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dop251/goja"
	"github.com/go-sourcemap/sourcemap"
)

const (
	programName = "bundle.js"
	framesShown = 8
)

// Describe renders a thrown value, with the places in the author's source that
// an Error came from. It may run the script's code, so call it within Run.
func (r *Realm) Describe(thrown goja.Value) string {
	text := "an exception that cannot be printed"
	_ = r.Try(func() {
		text = thrown.String()
		if object, ok := thrown.(*goja.Object); ok {
			if stack := object.Get("stack"); goja.IsString(stack) {
				text += r.sourceMap.trace(stack.String())
			}
		}
	})
	return text
}

// sourceMap is parsed only when an error needs it, to keep starts quick.
type sourceMap struct {
	text   []byte
	parsed *sourcemap.Consumer
}

// trace picks the program's own frames out of one of goja's stacks, where they
// read "at name (bundle.js:LINE:COLUMN(PC))".
func (m *sourceMap) trace(stack string) string {
	var out strings.Builder
	frames := 0
	for frame := range strings.Lines(stack) {
		name, position, found := strings.Cut(frame, programName+":")
		if !found || !strings.HasPrefix(name, "\tat ") {
			continue
		}
		position, _, _ = strings.Cut(position, "(")
		place, authored := m.locate(position)
		if !authored {
			continue
		}
		if name = strings.TrimSuffix(name[len("\tat "):], " ("); name != "" {
			place = name + " (" + place + ")"
		}
		out.WriteString("\n    at " + place)
		if frames++; frames == framesShown {
			break
		}
	}
	return out.String()
}

// locate also reports whether the author wrote the code there, or the bundler did.
func (m *sourceMap) locate(position string) (place string, authored bool) {
	if len(m.text) > 0 {
		m.parsed, _ = sourcemap.Parse("", m.text) // without one, positions stay the bundle's
		m.text = nil
	}
	if m.parsed == nil {
		return programName + ":" + position, true
	}
	lineText, columnText, _ := strings.Cut(position, ":")
	line, _ := strconv.Atoi(lineText)
	column, _ := strconv.Atoi(columnText)
	file, _, line, column, ok := m.parsed.Source(line, column-1)
	return fmt.Sprintf("%s:%d:%d", file, line, column+1), ok && file != "<stdin>"
}
