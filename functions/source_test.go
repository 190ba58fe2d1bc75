package functions_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions"
)

// edit checks the names of the script's modules, and replaces some text in one.
func (f *fixture) edit(names, module, old, text string) {
	f.Helper()
	source, id, err := f.Source(f.Context(), "test")
	f.check(err)
	var found []string
	for _, m := range source.Modules {
		found = append(found, m.Name)
	}
	if strings.Join(found, " ") != names {
		f.Fatalf("the modules are %q, want %s", found, names)
	}
	text = strings.Replace(string(source.Modules[slices.Index(found, module)].Content), old, text, 1)
	_, err = f.EditSource(f.Context(), "test", id, map[string]string{module: text}, functions.Note{})
	f.check(err)
}

func TestFolderIsEditedAsItsFilesIfTheyAloneBuildIt(t *testing.T) {
	f := newFixture(t)
	files := []string{
		"src/main.ts", "import { Word } from '../lib'; import page from './page.html';" + handler(`return new Response(page + Object.keys(new Word()))`),
		"src/page.html", "keys: ",
		"lib/index.ts", "export { Word } from './word.js'",
		"lib/word.ts", "export class Word { one = 1; unset?: number }",
	}
	f.launch(functions.Build(filepath.Join(writeFiles(t, files...), "src/main.ts")))
	f.edit("src/main.ts lib/index.ts lib/word.ts src/page.html", "lib/word.ts", "one", "two")
	f.answers(get("test", "/"), "keys: two,unset")

	files = append(files, "tsconfig.json", `{"compilerOptions": {"useDefineForClassFields": false}}`)
	f.launch(functions.Build(filepath.Join(writeFiles(t, files...), "src/main.ts")))
	f.edit("bundle.js", "bundle.js", "this.one = 1;", "this.two = 2; // remark")
	f.edit("bundle.js", "bundle.js", "// remark", "this.three = async function* () {};")
	f.answers(get("test", "/"), "keys: two,three")

	_, id, err := f.Source(t.Context(), "test")
	f.check(err)
	for text, want := range map[string]string{"\nlet = = 1": "bundle.js:2:7: ", "": "has no code", "\nthrow Error('x')": "bundle.js:2:"} {
		_, err = f.EditSource(t.Context(), "test", id, map[string]string{"bundle.js": text}, functions.Note{})
		f.fails(err, functions.ErrInvalid, want)
	}
}
