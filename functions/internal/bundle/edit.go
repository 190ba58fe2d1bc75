package bundle

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/evanw/esbuild/pkg/api"
)

// Edit builds a source again, with new texts for some of its modules.
func Edit(s Source, texts map[string]string, opts Options) (Bundle, error) {
	modules := slices.Clone(s.Modules)
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		i := slices.IndexFunc(modules[:s.Texts], func(m Module) bool { return m.Name == name })
		if i < 0 {
			return Bundle{}, fmt.Errorf("the script has no module of text called %.200q", name)
		}
		modules[i].Content = []byte(texts[name])
	}
	if s.Bundled {
		return editProgram(string(modules[0].Content), s.attached)
	}
	opts.Globals = s.globals
	return buildUpload(Upload{Main: modules[0].Name, Modules: modules, Options: opts}, true)
}

// editProgram takes text that is bundled already, and only lowers what goja lacks.
func editProgram(text string, attached []Attachment) (Bundle, error) {
	b := &build{shown: programName}
	result := api.Transform(text, api.TransformOptions{
		Sourcefile:     programName,
		Target:         api.ES2022,
		Supported:      supportedSyntax(),
		Sourcemap:      api.SourceMapExternal,
		SourcesContent: api.SourcesContentExclude,
	})
	if len(result.Errors) > 0 {
		return Bundle{}, b.describe(result.Errors)
	}
	if len(result.Code) == 0 {
		return Bundle{}, errors.New(programName + " has no code")
	}
	for _, file := range attached {
		b.attached.load(file.Name, file.Kind, file.Content)
	}
	trailer, err := b.attached.pack()
	out := Bundle{Code: string(result.Code) + trailer, SourceMap: tidyMap(result.Map), Source: keptProgram(text).encode()}
	return out, errors.Join(err, out.Check())
}
