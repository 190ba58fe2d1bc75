package functions_test

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

func TestBundlesModulesAsPeopleWriteThem(t *testing.T) {
	f := newFixture(t)
	dir := writeFiles(t,
		"it's main.ts", "\uFEFF#!/usr/bin/env node\r\nimport shout from 'shout';\r\nimport data from './data.json';\r\n"+
			"const { words } = await import('./lib/words');\r\nenum Mark { End = '!' }\r\n"+
			"export default { async fetch(): Promise<Response> {\r\n let s = ''; for await (const w of words()) s += w;\r\n"+
			" return new Response(shout(s) + data.n + Mark.End) } }\r\n//# sourceMappingURL=missing.map",
		"data.json", `{"n": 7}`,
		"lib/words.ts", "export async function* words() { yield 'é'; yield 'b' }",
		"node_modules/shout/package.json", `{"main": "index.js"}`,
		"node_modules/shout/index.js", "module.exports = s => s.toUpperCase()")
	f.check(f.deployFile("test", filepath.Join(dir, "it's main.ts"), 0))
	f.answers(get("test", "/"), "ÉB7!")
}

func TestBuildErrorsNameTheFileAndLine(t *testing.T) {
	dir := writeFiles(t, "main.js", "import './lib/bad.ts'", "lib/bad.ts", "\n\nlet x = ;",
		"node.js", "\nimport 'node:vm'", "notes.txt", "", "big.js", "export default '"+strings.Repeat("x", 6<<20)+"'")
	for file, want := range map[string]string{
		"main.js":   filepath.Join(dir, "lib/bad.ts") + `:3:9: Unexpected ";"`,
		"node.js":   `node.js:2:8: the module "node:vm" is not supported`,
		"notes.txt": "not a JavaScript or TypeScript file",
		"absent.js": "no such file",
		"big.js":    "the limit is 5 MiB",
	} {
		if _, err := functions.Build(filepath.Join(dir, file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}

func TestRefusedDeployLeavesTheOldVersionServing(t *testing.T) {
	f := newFixture(t)
	f.serve(`return new Response("old")`)
	for module, reason := range map[string]string{
		"\n\nthrow new Error('boom'); export {}": "Error: boom\n    at main.js:3:",
		"export const fetch = () => {}":          "no fetch handler",
		"export default { fetch: 1 }":            "no fetch handler",
		"for (;;);":                              "CPU time limit of 1s for starting",
		"await new Promise(() => {})":            "nothing can settle",
		"await fetch('http://example.test')":     "global scope",
		"throw Object.create(null)":              "cannot be printed",
	} {
		f.fails(f.deploy("test", module, 0), functions.ErrInvalid, reason)
	}
	f.fails(f.deploy("test", "for (;;);", 1001), functions.ErrInvalid, "CPU time limit of 1.001s for starting")
	for code, reason := range map[string]string{"let let": "SyntaxError", strings.Repeat(" ", 6<<20): "limit is 5 MiB"} {
		_, err := f.Deploy(t.Context(), "test", functions.Bundle{Code: code}, functions.DeployOptions{})
		f.fails(err, functions.ErrInvalid, reason)
	}
	for _, name := range []string{"", "Test", "a.b", "a_b", "-a", "a-", strings.Repeat("a", 64)} {
		f.fails(f.deploy(name, handler(""), 0), functions.ErrInvalid, "lower-case letters")
	}
	for _, millis := range []int{-1, 300_001} {
		f.fails(f.deploy("test", handler(""), millis), functions.ErrInvalid, "CPU limit")
	}
	f.answers(get("test", "/"), "old")
}

func TestScriptsSurviveARestartAndLeaveNothingWhenDeleted(t *testing.T) {
	f := newFixture(t)
	long := strings.Repeat("0123456789", 150_000) // several chunks
	f.serve(`return new Response("replaced")`)
	f.check(f.deploy("test", handler(`return new Response("`+long+`")`), 500))
	f.check(f.Close())
	f.stack.Reopen()
	f.open(0)

	f.answers(get("test", "/"), long)
	scripts, err := f.List(t.Context())
	f.check(err)
	result, err := f.Run(t.Context(), get("test", "/"))
	f.check(err)
	f.check(result.Response.Close())
	f.equal(fmt.Sprintln(len(scripts), scripts[0].Name, scripts[0].CPUMillis, scripts[0].Version), fmt.Sprintln(1, "test", 500, result.Version))

	f.check(f.Delete(t.Context(), "test"))
	f.fails(f.Delete(t.Context(), "test"), invoke.ErrNoScript, "test")
	_, err = f.run(get("test", "/"))
	f.fails(err, invoke.ErrNoScript, "test")
	f.check(f.stack.Meta.Each(t.Context(), keyspace.ScriptCode, func(e kvstore.Entry) error {
		return fmt.Errorf("chunk %q was left behind", e.Key)
	}))
}

func TestDeploysDropNoRequestAndTakeEffectAtOnce(t *testing.T) {
	f := newFixture(t)
	version := func(n int) {
		f.serve(fmt.Sprintf(`await new Promise(r => setTimeout(r, 2)); return new Response("%d")`, n))
	}
	version(1)
	var live atomic.Int32
	var clients sync.WaitGroup
	const last = 10
	for range 8 {
		clients.Go(func() {
			for least := 0; least < last && !t.Failed(); least = int(live.Load()) {
				text, err := f.run(get("test", "/"))
				if got, _ := strconv.Atoi(text); err != nil || got < least {
					t.Errorf("got version %d (%v) after %d was deployed", got, err, least)
				}
			}
		})
	}
	for n := 2; n <= last; n++ {
		version(n)
		live.Store(int32(n))
	}
	clients.Wait()
}

func TestMoreScriptsThanRunnersTakeTurns(t *testing.T) {
	f := newFixture(t)
	f.check(f.Close())
	f.open(2)
	names := []string{"a", "b", "c", "d", "e"}
	for _, name := range names {
		f.check(f.deploy(name, handler(`return new Response("`+name+`")`), 0))
	}
	var clients sync.WaitGroup
	for _, name := range names {
		clients.Go(func() { f.answers(get(name, "/"), name) })
	}
	clients.Wait()
}

func TestExamples(t *testing.T) {
	f := newFixture(t)
	f.check(f.deployFile("hello", "../docs/examples/hello.ts", 0))
	call := get("hello", "/a")
	call.Request.Query = "name=Ada+L"
	f.answers(call, `{"message":"Hello, Ada L!","path":"/a"}`)

	f.check(f.deployFile("test", "../docs/examples/security-headers.js", 0))
	f.answers(attached(put(newBody("page")), describe), "PUT http://example.test:9000/key page")
	result, err := f.Run(t.Context(), attached(get("test", "/"), newBody("page").origin))
	f.check(err)
	f.equal(result.Response.Header.Get("x-content-type-options"), "nosniff")
}
