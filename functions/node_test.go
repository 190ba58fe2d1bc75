package functions_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/internal/bundle"
)

// deployNode deploys the script "test" from files, of which main.js comes first.
func (f *fixture) deployNode(date, flags, main string, files ...string) error {
	opts := functions.DeployOptions{CompatibilityDate: date, CompatibilityFlags: strings.Fields(flags), Bindings: []functions.Binding{
		{Name: "TEXT", Kind: functions.TextBinding, Text: "é"},
		{Name: "DATA", Kind: functions.JSONBinding, JSON: []byte(`{"a":1}`)},
	}}
	path := filepath.Join(writeFiles(f.TB, append(files, "main.js", main)...), "main.js")
	code, err := bundle.Build(path, functions.BuildOptions{CompatibilityDate: date, CompatibilityFlags: opts.CompatibilityFlags})
	if err == nil {
		_, err = f.Deploy(f.Context(), "test", code, opts)
	}
	return err
}

func TestNodeModulesBehaveAsNodeDoes(t *testing.T) {
	f := newFixture(t)
	f.check(f.deployFile("test", "testdata/node/worker.mjs", 20_000))
	if report, err := f.run(get("test", "/")); report != "all passed" {
		t.Errorf("%v\n%s", err, report)
	}
}

func TestNodeCompatFollowsTheDateAndFlags(t *testing.T) {
	f := newFixture(t)
	script := handler(`
		const has = (load) => { try { return load() } catch { return "-" } };
		return new Response([
			has(() => require("node:async_hooks") && "hooks"),
			has(() => require("node:path") && "modules"),
			has(() => Buffer && process && global === self && setImmediate && "globals"),
			has(() => Object.values(require("node:process").env).join("+") || "-"),
		].join(" "))`)
	const vars = `é+{"a":1}`
	for _, c := range []struct{ date, flags, want string }{
		{"2026-08-03", "", "- - - -"},
		{"2026-08-04", "", "hooks modules globals " + vars},
		{"2026-08-04", "no_nodejs_compat no_nodejs_compat_v2", "- - - -"},
		{"2026-07-01", "nodejs_als", "hooks - - -"},
		{"2024-09-22", "nodejs_compat", "hooks modules - -"},
		{"2024-09-23", "nodejs_compat", "hooks modules globals -"},
		{"2024-01-01", "nodejs_compat_v2 nodejs_compat_populate_process_env", "hooks modules globals " + vars},
		{"2025-04-01", "nodejs_compat no_nodejs_compat_v2", "hooks modules - " + vars},
		{"2025-04-01", "nodejs_compat nodejs_compat_do_not_populate_process_env", "hooks modules globals -"},
		{"", "", "hooks modules - " + vars},
		{"", "nodejs_compat", "hooks modules globals " + vars},
	} {
		f.check(f.deployNode(c.date, c.flags, script))
		f.answers(get("test", fmt.Sprintf("/%s %s", c.date, c.flags)), c.want)
	}
}

func TestGlobalTimersFollowTheDateAndFlags(t *testing.T) {
	f := newFixture(t)
	script := handler(`
		let fired = 0;
		const timer = setInterval(() => fired++, 1);
		clearInterval(timer);
		const waited = await new Promise((resolve) => setTimeout(resolve, 3, "waited"));
		return new Response([typeof timer.unref, fired, waited].join(" "))`)
	for _, c := range []struct{ date, flags, want string }{
		{"2026-02-09", "nodejs_compat", "undefined"},
		{"2026-02-10", "nodejs_compat", "function"},
		{"2026-02-10", "nodejs_compat no_nodejs_global_timers", "undefined"},
		{"2026-02-10", "", "undefined"},
	} {
		f.check(f.deployNode(c.date, c.flags, script))
		f.answers(get("test", "/"), c.want+" 0 waited")
	}
}

func TestNodeModulesAreFoundEveryWay(t *testing.T) {
	f := newFixture(t)
	packages := []string{
		"node_modules/events/index.js", `module.exports = "npm's"`,
		"node_modules/punycode/index.js", `module.exports = "npm's"`,
	}
	f.check(f.deployNode("2026-07-01", "nodejs_compat", `
		import events, { EventEmitter } from "events";
		import * as all from "node:events";
		import punycode from "punycode";`+handler(`
		const ways = [EventEmitter, all.default, require("events"), (await import("node:events")).EventEmitter, process.getBuiltinModule("eve" + "nts")];
		const others = ["node:console", "perf_hooks", "vm", "internal/native"].map((name) => typeof process.getBuiltinModule(name));
		return new Response([ways.every((way) => way === events), Buffer === require("buffer").Buffer, punycode, others].join(" "))`), packages...))
	f.answers(get("test", "/"), "true true npm's object,object,undefined,undefined")

	f.check(f.deployNode("2026-07-01", "", `import events from "events";`+handler(`return new Response(events)`), packages...))
	f.answers(get("test", "/"), "npm's")
}

func TestWhatNodeCompatLacksFailsClearly(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ flags, module, want string }{
		{"", "node:buffer", `main.js:1:8: the module "node:buffer" needs "nodejs_compat"`},
		{"", "crypto", `the module "node:crypto" needs "nodejs_compat"`},
		{"nodejs_compat", "vm", `main.js:1:8: the module "node:vm" is not supported`},
		{"nodejs_compat", "node:internal/native", `the module "node:internal/native" is not supported`},
	} {
		err := f.deployNode("2026-07-01", c.flags, fmt.Sprintf("import %q;", c.module)+handler(""))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("importing %s: got %v, want %s", c.module, err, c.want)
		}
	}

	f.check(f.deployNode("2026-07-01", "nodejs_compat", `import { createCipheriv, pbkdf2Sync } from "node:crypto";`+handler(`
		await {
			require: () => require("vm"),
			import: () => import("node:dgram"),
			export: createCipheriv,
			key: () => pbkdf2Sync("", "", 1, 65537, "sha1"),
		}[request.url.split("/").pop()]()`)))
	f.refuses(get("test", "/require"), `the module "node:vm" is not supported`)
	f.refuses(get("test", "/import"), `the module "node:dgram" is not supported`)
	f.refuses(get("test", "/export"), "createCipheriv of node:crypto is not supported")
	f.refuses(get("test", "/key"), "at most 65536 bytes")
}

func TestAsyncLocalStorageKeepsRequestsApart(t *testing.T) {
	f := newFixture(t)
	f.check(f.deployNode("2026-07-01", "nodejs_als", `
		import { AsyncLocalStorage } from "node:async_hooks";
		const storage = new AsyncLocalStorage(), gate = Promise.withResolvers();`+handler(`
		const before = storage.getStore(), name = request.url.split("/").pop();
		return storage.run(name, async () => {
			const alive = setInterval(() => {}, 1000);
			if (name === "second") gate.resolve(); else console.log("waiting");
			await gate.promise;
			clearInterval(alive);
			return new Response(before + " " + storage.getStore());
		})`)))
	done := make(chan struct{})
	go func() {
		defer close(done)
		f.answers(get("test", "/first"), "undefined first")
	}()
	f.logs("waiting")
	f.answers(get("test", "/second"), "undefined second")
	<-done
}
