package bundle

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// kept is the JSON of Bundle.Source: with the bundle's attachments, all that it
// takes to build it again.
type kept struct {
	Main    string            `json:"main"`
	Modules []keptModule      `json:"modules"`
	Globals map[string]Global `json:"globals,omitempty"`
	Bundled bool              `json:"bundled,omitempty"` // the one module is the program itself
}

type keptModule struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Text string `json:"text"`
}

// encode gives nothing for modules that cannot be kept, as a version can do without.
func (k kept) encode() string {
	total := 0
	for _, m := range k.Modules {
		if total += len(m.Text); total > limits.SourceBytes || !utf8.ValidString(m.Text) {
			return ""
		}
	}
	text, err := json.Marshal(k)
	if err != nil || len(text) > limits.SourceBytes {
		return ""
	}
	return string(text)
}

// keep records the parts of an upload that has been built, but for its source
// maps, which an edit would make wrong.
func (u *upload) keep() string {
	k := kept{Main: clean(u.shown), Globals: u.Globals}
	for _, name := range slices.Sorted(maps.Keys(u.parts)) {
		m := u.parts[name]
		if _, attached := u.attached.byName[name]; !attached && m.ContentType != sourceMapType {
			k.Modules = append(k.Modules, keptModule{name, m.ContentType, string(withoutMapComment(m))})
		}
	}
	return k.encode()
}

func withoutMapComment(m Module) []byte {
	lastLine := bytes.LastIndexByte(bytes.TrimRight(m.Content, " \t\r\n"), '\n') + 1
	if isCode(m.ContentType) && bytes.HasPrefix(m.Content[lastLine:], []byte(mapComment)) {
		return m.Content[:lastLine]
	}
	return m.Content
}

// keep records the files of a build, if they alone give the same program. They
// do not if a package, a tsconfig.json or an option had a part in it.
func (f *folder) keep(built Bundle) string {
	root, room := f.dir, limits.SourceBytes
	for _, file := range built.Files {
		for root != filepath.Dir(root) && !strings.HasPrefix(file, root+"/") {
			root = filepath.Dir(root)
		}
	}
	again := Upload{Main: strings.TrimPrefix(filepath.Join(f.dir, f.main), root), Options: Options{
		CompatibilityDate: f.CompatibilityDate, CompatibilityFlags: f.CompatibilityFlags,
	}}
	for _, file := range built.Files {
		name := clean(strings.TrimPrefix(file, root))
		if attached, ok := f.attached.byName[name]; ok {
			again.Modules = append(again.Modules, attached.module())
			continue
		}
		text, err := os.ReadFile(file)
		if room -= len(text); err != nil || room < 0 {
			return ""
		}
		again.Modules = append(again.Modules, Module{Name: name, ContentType: typeOfFile(name), Content: text})
	}
	rebuilt, err := buildUpload(again, true)
	if err != nil || withoutPaths(rebuilt.Code) != withoutPaths(built.Code) {
		return ""
	}
	return rebuilt.Source
}

func typeOfFile(name string) string {
	switch filepath.Ext(name) {
	case ".js", ".mjs", ".cjs":
		return javaScriptType
	case ".ts", ".mts", ".cts":
		return typeScriptType
	case ".json":
		return jsonType
	}
	return textType
}

// withoutPaths drops what esbuild writes of where each module came from.
func withoutPaths(code string) string {
	return regexp.MustCompile(`(?m)^// .*$|`+uploadNamespace+`:`).ReplaceAllString(code, "")
}

// Source is the form in which a bundle can be edited.
type Source struct {
	Modules []Module // the main one first
	Texts   int      // how many of them are text; Wasm and data come after

	// Bundled means that the first module is the program as it runs, since those
	// that it was built from were not kept.
	Bundled bool

	globals  map[string]Global
	attached []Attachment
}

// SourceOf returns the modules that b was built from, or else its program.
func SourceOf(b Bundle) (Source, error) {
	program, attached, err := Unpack([]byte(b.Code))
	if err != nil {
		return Source{}, err
	}
	var k kept
	if json.Unmarshal([]byte(b.Source), &k) != nil || len(k.Modules) == 0 {
		k = keptProgram(string(program))
	}
	s := Source{Texts: len(k.Modules), Bundled: k.Bundled, globals: k.Globals, attached: attached}
	for _, m := range k.Modules {
		at := len(s.Modules)
		if m.Name == k.Main {
			at = 0
		}
		s.Modules = slices.Insert(s.Modules, at, Module{Name: m.Name, ContentType: m.Type, Content: []byte(m.Text)})
	}
	for _, file := range attached {
		s.Modules = append(s.Modules, file.module())
	}
	return s, nil
}

func keptProgram(text string) kept {
	return kept{Main: programName, Modules: []keptModule{{programName, javaScriptType, text}}, Bundled: true}
}
