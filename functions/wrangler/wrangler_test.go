package wrangler_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/ledgestore/ledge/functions/wrangler"
)

const (
	asTOML = `#:schema node_modules/wrangler/config-schema.json
name = "app"
main = 'src\main.js'
compatibility_date = 2026-07-01
compatibility_flags = ["nodejs_compat",]
limits.cpu_ms = 50
[vars]
TEXT = """
é // <a>
b"""
LIMITS = { max = 3 }
[[kv_namespaces]]
binding = "KV" # the cache
id = "cache"
[[r2_buckets]]
binding = "MY_FILES"
[observability]
enabled = true`

	asJSON = `/* An app. */ {
	"$schema": "https://example.test/schema.json", "name": "app", "main": "src/main.js",
	"compatibility_date": "2026-07-01", "compatibility_flags": ["nodejs_compat",],
	"limits": {"cpu_ms": 50}, // is enough
	"vars": {"TEXT": "é // <a>\nb", "LIMITS": {"max": /* at most */ 3,}},
	"kv_namespaces": [{"binding": "KV", "id": "cache", "preview_id": "other"}],
	"r2_buckets": [{"binding": "MY_FILES"}],
	"durable_objects": {"bindings": []}, "routes": [], "workers_dev": true,
} // the end`

	asRead = `app {"cpu_ms":50,"compatibility_date":"2026-07-01","compatibility_flags":["nodejs_compat"],"bindings":[` +
		`{"name":"LIMITS","type":"json","json":{"max":3}},{"name":"TEXT","type":"plain_text","text":"é // \u003ca\u003e\nb"},` +
		`{"name":"KV","type":"kv_namespace","namespace_id":"cache"},{"name":"MY_FILES","type":"r2_bucket","bucket_name":"app-my-files"}]}`
)

// folder writes files, given as name and text in turn.
func folder(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for ; len(files) > 0; files = files[2:] {
		path := filepath.Join(dir, files[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// load returns the script's name and settings, or the error.
func load(path string, opts wrangler.Options) string {
	project, err := wrangler.Load(path, opts)
	if err != nil {
		return err.Error()
	}
	settings, _ := json.Marshal(project.Settings)
	return project.Name + " " + string(settings)
}

func TestReadsEveryFormatHoweverItWasSaved(t *testing.T) {
	for file, text := range map[string]string{"wrangler.toml": asTOML, "wrangler.json": asJSON, "wrangler.jsonc": asJSON} {
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		for how, saved := range map[string]string{"plain": text, "BOM and CRLF": "\uFEFF" + windows, "UTF-16": wide, "CR": strings.ReplaceAll(text, "\n", "\r")} {
			dir := folder(t, file, saved)
			for _, path := range []string{dir, filepath.Join(dir, file)} {
				if got := load(path, wrangler.Options{}); got != asRead || !wrangler.IsProject(path) {
					t.Errorf("%s, %s:\n got %s\nwant %s", file, how, got, asRead)
				}
			}
		}
	}
}

func TestEnvironmentsInheritSettingsButNoBindings(t *testing.T) {
	dir := folder(t, "wrangler.json", `{"name": "app", "main": "a.js", "limits": {"cpu_ms": 5}, "vars": {"A": "top"},
		"env": {"bare": {}, "live": {"name": "www", "limits": {}, "vars": {"B": "live"}}, "queued": {"queues": {"producers": [{"binding": "Q"}]}}}}`)
	for opts, want := range map[wrangler.Options]string{
		{}:                       `app {"cpu_ms":5,"bindings":[{"name":"A","type":"plain_text","text":"top"}]}`,
		{Env: "bare"}:            `app-bare {"cpu_ms":5}`,
		{Env: "bare", Name: "x"}: `x {"cpu_ms":5}`,
		{Env: "live"}:            `www {"bindings":[{"name":"B","type":"plain_text","text":"live"}]}`,
		{Env: "queued"}:          `"env.queued.queues" (binding Q) is not supported`,
		{Env: "lvie"}:            `no environment "lvie"; the file has bare, live, queued`,
	} {
		if got := load(dir, opts); !strings.HasSuffix(got, want) {
			t.Errorf("%+v:\n got %s\nwant %s", opts, got, want)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	with := func(fields string) string { return `{"name": "a", "main": "a.js", ` + fields + `}` }
	for _, c := range []struct{ file, text, want string }{
		{"notes.txt", "", "has no wrangler.toml"},
		{"wrangler.toml", "\n", "is empty"},
		{"wrangler.toml", "name = 'a'\nmain = a.js", "wrangler.toml: line 2, column 8"},
		{"wrangler.toml", "name = 'caf\xe9'", "not UTF-8"},
		{"wrangler.toml", strings.Repeat("#", 300<<10), "larger than 256 KiB"},
		{"wrangler.toml", "a = " + strings.Repeat("[", 100_000), "5000 brackets"},
		{"wrangler.json", "{\n\"name\" 1}", "line 2, column 8"},
		{"wrangler.json", "[]", "one object"},
		{"wrangler.json", "null", `"name" is missing: add it, or give --name; "main" is missing`},
		{"wrangler.json", with(`"ai": {"binding": "AI"}, "vectorize": [{"binding": "A"}, {"binding": "B"}]`),
			`"ai" (binding AI) is not supported; "vectorize" (binding A, B) is not supported`},
		{"wrangler.json", with(`"kv_namespace": [{}]`), `"kv_namespace" is not supported`},
		{"wrangler.json", with(`"kv_namespaces": {"binding": "KV"}`), `"kv_namespaces" must be a list of objects`},
		{"wrangler.json", with(`"kv_namespaces": [{"id": "x"}]`), `"kv_namespaces[0].binding" is missing`},
		{"wrangler.json", with(`"r2_buckets": [{"binding": "B", "bucket": "x"}]`), `"r2_buckets[0].bucket" is not supported`},
		{"wrangler.json", with(`"r2_buckets": [{"binding": "B"}], "vars": {"B": 1}`), `two vars or bindings are named "B"`},
		{"wrangler.json", with(`"vars": {"V": "` + strings.Repeat("x", 5121) + `"}`), `"V": its value is 5121 bytes`},
		{"wrangler.json", with(`"limits": {"cpu_ms": "50"}`), `"limits.cpu_ms" must be a whole number, not "50"`},
		{"wrangler.json", with(`"limits": {"cpu_ms": 300001}`), "from 1 to 300000 ms"},
		{"wrangler.json", with(`"compatibility_date": "1/7/2026"`), `"1/7/2026" is not a date`},
		{"wrangler.json", with(`"migrations": [{"tag": "v1", "transferred_classes": [{"from": "A"}]}]`), `"migrations[0].transferred_classes" is not supported`},
		{"wrangler.json", with(`"services": [{"binding": "A", "service": "B"}]`), `binding "A": the name "B" must be`},
		{"wrangler.json", with(`"services": [{"binding": "A", "service": "b", "props": [1]}]`), `binding "A": its props must be an object`},
		{"wrangler.json", with(`"triggers": {"crons": ["* * * * 0"]}`), "1 is Sunday"},
		{"wrangler.json", with(`"routes": [7]`), `"routes[0].pattern" must be a string`},
		{"wrangler.json", with(`"assets": {"html_handling": "auto"}`), `"assets.directory" is missing; "assets": html_handling must be one of`},
	} {
		if got := load(folder(t, c.file, c.text), wrangler.Options{}); !strings.Contains(got, c.want) {
			t.Errorf("%.80s:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestBuildFollowsTheConfig(t *testing.T) {
	project, err := wrangler.Load(folder(t,
		"wrangler.json", `{"name": "a", "main": "src/a.ts", "tsconfig": "other.json", "define": {"RELEASE": "'defined'"}, "alias": {"pkg": "./shim.js"}}`,
		"other.json", `{"compilerOptions": {"paths": {"@lib": ["./lib.js"]}}}`,
		"src/a.ts", `import a from "pkg"; import b from "@lib"; export default [a, b, RELEASE]`,
		"shim.js", `export default "aliased"`,
		"lib.js", `export default "mapped"`), wrangler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	bundle, err := project.Build()
	for _, want := range []string{`"defined"`, `"aliased"`, `"mapped"`} {
		if !strings.Contains(bundle.Code, want) {
			t.Errorf("no %s in %q (%v)", want, bundle.Code, err)
		}
	}
}
