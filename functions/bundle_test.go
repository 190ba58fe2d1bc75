package functions_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/internal/bundle"
)

const esModule = "application/javascript+module"

// parts makes an upload from names, types and contents in turn. The first is the main module.
func parts(fields ...string) functions.Upload {
	upload := functions.Upload{Main: fields[0]}
	for part := range slices.Chunk(fields, 3) {
		upload.Modules = append(upload.Modules, functions.Module{Name: part[0], ContentType: part[1], Content: []byte(part[2])})
	}
	return upload
}

// launch deploys the result of a build as "test", with the variable GREETING.
func (f *fixture) launch(code functions.Bundle, err error) {
	f.Helper()
	f.check(err)
	greeting := functions.Binding{Name: "GREETING", Kind: functions.TextBinding, Text: "hi"}
	_, err = f.Deploy(f.Context(), "test", code, functions.DeployOptions{Bindings: []functions.Binding{greeting}})
	f.check(err)
}

func TestFolderWithEveryKindOfModule(t *testing.T) {
	f := newFixture(t)
	dir := writeFiles(t, "main.js", `
		import page from "./page.html"; import notes from "./notes.md"; import blob from "./blob.bin";
		import wasm from "pkg/plain.wasm?module"; import asText from "./blob.bin" with { type: "text" };
		import legacy from "fs"; import { env, waitUntil, WorkerEntrypoint } from "cloudflare:workers";
		class Named { static self = Named }
		const early = env.GREETING;
		export default class extends WorkerEntrypoint {
			async fetch(request) {
				waitUntil(Promise.resolve().then(() => console.log("afterwards")));
				const queue = await import("cloudflare:queue").catch((e) => e.message.slice(0, 35));
				const part = await import("./parts/" + request.method + ".txt");
				return new Response([page, notes, new Uint8Array(blob), asText, new WebAssembly.Instance(wasm).exports.sum(3), legacy, VERSION,
					early, this.env.GREETING, Named.name, part.default, queue].join("|"));
			}
		}`,
		"page.html", "<p>é</p>", "notes.md", "# notes", "blob.bin", "AB", "parts/GET.txt", "got", "shim.cjs", "module.exports = 'shim'",
		"node_modules/pkg/package.json", `{"exports": {"./plain.wasm": "./dist/x.wasm"}}`, "node_modules/pkg/dist/x.wasm", plainWasm(t))
	code, err := bundle.Build(filepath.Join(dir, "main.js"), functions.BuildOptions{
		Rules:  []bundle.Rule{{Type: bundle.Text, Globs: []string{"**/*.md"}, Fallthrough: true}},
		Define: map[string]string{"VERSION": `"v1"`},
		Alias:  map[string]string{"fs": filepath.Join(dir, "shim.cjs")},
	})
	f.launch(code, err)
	f.answers(get("test", "/"), `<p>é</p>|# notes|65,66|AB|6|shim|v1|hi|hi|Named|got|"cloudflare:queue" is not supported`)
	f.logs("afterwards")
	f.equal(len(code.Files), 6)
}

func TestBuildRefusesWhatItCannotRun(t *testing.T) {
	dir := writeFiles(t, "page.html", "", "big.bin", "")
	if err := os.Truncate(filepath.Join(dir, "big.bin"), 25<<20); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		source string
		rule   bundle.Kind
		want   string
	}{
		{`import "cloudflare:queue"`, bundle.Text, `main.js:1:8: "cloudflare:queue" is not supported`},
		{`import { WorkflowEntrypoint } from "cloudflare:workers"; WorkflowEntrypoint()`, bundle.Text, `for import "WorkflowEntrypoint"`},
		{`import "./page.html"`, bundle.Text, "lacks `fallthrough = true`"},
		{`import "./absent.wasm"`, bundle.Text, `main.js:1:8: Could not resolve "./absent.wasm"`},
		{`import "./big.bin"`, bundle.Text, "big.bin must be a regular file of at most 24 MiB"},
		{``, "PythonModule", `type "PythonModule"`},
	} {
		main := filepath.Join(dir, "main.js")
		if err := os.WriteFile(main, []byte(c.source), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := bundle.Build(main, functions.BuildOptions{Rules: []bundle.Rule{{Type: c.rule, Globs: []string{"*.md"}}}})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.source, err, c.want)
		}
	}
}

func TestNewerRegExpFlags(t *testing.T) {
	f := newFixture(t)
	dir := writeFiles(t, "node_modules/letters/index.js", `export default /^[\p{L}\-]+$/v`, "main.js", `import letters from "letters";`+handler(`
		class Mine extends RegExp {}
		return new Response([letters.test("é-ß"), letters instanceof RegExp, letters instanceof Mine, new Mine("a") instanceof Mine, RegExp("a", "g").flags,
			...["d", "v"].map((flag) => { try { new RegExp("[a--b]", flag) } catch (e) { return e.message } })].join("|"))`))
	f.launch(functions.Build(filepath.Join(dir, "main.js")))
	f.answers(get("test", "/"), "true|true|false|true|g|/[a--b]/d: the flag d (match indices) is not supported|"+
		"/[a--b]/v: the set operations and strings of the flag v are not supported")
}

func TestUploadedModules(t *testing.T) {
	f := newFixture(t)
	f.launch(functions.BuildUpload(parts(
		"src/i.js", esModule, `import wasm from "./1-m.wasm"; import text from "../t.txt"; import data from "d.bin"; import lib from "./lib/a.cjs";
			export default { async fetch(request) {
				if (request.url.endsWith("throw")) (await import("./bad.js")).default();
				return new Response([new WebAssembly.Instance(wasm).exports.sum(4), text, data.byteLength, lib].join("|")) } }`,
		"./src/1-m.wasm", "application/wasm", plainWasm(t),
		"./t.txt", "text/plain; charset=utf-8", "text",
		"d.bin", "application/octet-stream", "\x00\xff\x00",
		"src/lib/a.cjs", "application/javascript", `try { require("optional") } catch {} module.exports = require("./b.json").n`,
		"src/lib/b.json", "application/json", `{"n": 7}`,
		"src/bad.js", esModule, "export default () => { throw new Error('boom') }\n//# sourceMappingURL=bad.js.map",
		"src/bad.js.map", "application/source-map", `{"version":3,"sources":["app/bad.ts"],"names":[],"mappings":"AAyCA"}`)))
	f.answers(get("test", "/"), "10|text|3|7")
	f.refuses(get("test", "/throw"), "app/bad.ts:42:1")
	f.refuses(get("test", "/throw"), "(src/i.js:3:")

	f.edit("src/i.js src/bad.js src/lib/a.cjs src/lib/b.json t.txt d.bin src/1-m.wasm", "src/lib/b.json", "7", "8")
	f.answers(get("test", "/"), "10|text|3|8")
	f.refuses(get("test", "/throw"), "src/bad.js:1:")
}

func TestServiceWorkersFindTheirGlobals(t *testing.T) {
	f := newFixture(t)
	const script = `const sum = new WebAssembly.Instance(CODE).exports.sum(2), early = GREETING;
		addEventListener("fetch", (event) => event.respondWith(new Response([sum, early, PAGE].join("|"))))`
	globals := func(dir string) functions.BuildOptions {
		return functions.BuildOptions{Globals: map[string]functions.Global{
			"CODE": {Kind: functions.WasmGlobal, Path: filepath.Join(dir, "code")},
			"PAGE": {Kind: functions.TextGlobal, Path: filepath.Join(dir, "page")},
		}}
	}
	upload := parts("sw.js", "application/javascript", script, "code", "application/wasm", plainWasm(t), "page", "", "sent")
	upload.Options = globals("")
	f.launch(functions.BuildUpload(upload))
	f.answers(get("test", "/"), "3|hi|sent")
	f.edit("sw.js page code", "page", "sent", "edited")
	f.answers(get("test", "/"), "3|hi|edited")

	dir := writeFiles(t, "sw.js", script, "code", plainWasm(t), "page", "saved")
	f.launch(bundle.Build(filepath.Join(dir, "sw.js"), globals(dir)))
	f.answers(get("test", "/"), "3|hi|saved")
	f.edit("bundle.js code", "bundle.js", "sum(2)", "sum(4)")
	f.answers(get("test", "/"), "10|hi|saved")

	f.launch(functions.BuildUpload(parts("m.js", esModule, handler("return new Response(typeof GREETING)"))))
	f.answers(get("test", "/"), "undefined")
}

func TestUploadsReadNoFile(t *testing.T) {
	f := &fixture{TB: t}
	dir := writeFiles(t, "private.js", "console.log('private')", "private.map", `{"version":3,"sources":["private"],"names":[],"mappings":"AAAA"}`)
	t.Chdir(dir)
	for source, want := range map[string]string{
		fmt.Sprintf("import %q", dir+"/private.js"):                                "No such module",
		`import "./private.js"`:                                                    `m.js:1:8: No such module "private.js"`,
		"import(`./${globalThis.name}.js`)":                                        "Could not resolve",
		"import(`" + strings.Repeat("../", 300) + dir + "/${globalThis.name}.js`)": "only uploaded modules",
	} {
		_, err := functions.BuildUpload(parts("m.js", esModule, source))
		f.fails(err, functions.ErrInvalid, want)
	}
	code, err := functions.BuildUpload(parts("m.js", esModule, "console.log(1)\n//# sourceMappingURL=file://"+dir+"/private.map"))
	f.check(err)
	f.equal(strings.Contains(code.SourceMap, "private"), false)
}

func TestBadUploadsAreRefused(t *testing.T) {
	f := &fixture{TB: t}
	for want, upload := range map[string]functions.Upload{
		`no part called "m.js"`:     {Main: "m.js"},
		"the limit is 1000":         {Modules: make([]functions.Module, 1001)},
		"limit of 32 MiB":           {Modules: []functions.Module{{Content: make([]byte, functions.MaxUploadBytes+1)}}},
		`two modules called "./m"`:  parts("m", esModule, "", "./m", esModule, ""),
		`has the type "text/x-pyth`: parts("m.py", "text/x-python", ""),
		"m.js:2:7: ":                parts("m.js", esModule, "\nlet = = 1"),
	} {
		_, err := functions.BuildUpload(upload)
		f.fails(err, functions.ErrInvalid, want)
	}
}
