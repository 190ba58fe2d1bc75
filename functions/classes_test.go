package functions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/wrangler"
)

// migrateTo deploys a counter whose class has that name, with more keys for its config.
func (f *fixture) migrateTo(script, class, config string) error {
	f.Helper()
	code := handler(`return new Response(env.C ? await env.C.getByName("one").next() : "unbound")`)
	if class != "" {
		code += `; import { DurableObject } from "cloudflare:workers"; export class ` + class + ` extends DurableObject {
			next() { const n = (this.ctx.storage.kv.get("n") ?? 0) + 1; this.ctx.storage.kv.put("n", n); return String(n) } }`
	}
	p, err := wrangler.Load(writeFiles(f.TB, "main.js", code, "wrangler.json", `{"main": "main.js", `+config+`}`), wrangler.Options{Name: script})
	f.check(err)
	bundle, err := p.Build()
	f.check(err)
	_, err = f.Publish(f.Context(), script, functions.Draft{Code: bundle, Settings: p.Settings, Migrations: p.Migrations})
	return err
}

func boundTo(script, class string) string {
	return fmt.Sprintf(`"durable_objects": {"bindings": [{"name": "C", "script_name": %q, "class_name": %q}]},`, script, class)
}

func TestMigrationsCreateRenameAndDeleteClasses(t *testing.T) {
	f := newFixture(t)
	steps := []string{
		`{"tag": "v1", "new_sqlite_classes": ["A"]}`, `{"tag": "v2", "renamed_classes": [{"from": "A", "to": "B"}]}`,
		`{"tag": "v3", "deleted_classes": ["B"]}`, `{"tag": "v4", "new_classes": ["B"]}`,
	}
	upTo := func(n int) string { return `"migrations": [` + strings.Join(steps[:n], ",") + "]" }

	f.fails(f.migrateTo("own", "A", boundTo("", "A")), functions.ErrInvalid, "add a migration")
	f.fails(f.migrateTo("own", "Other", upTo(1)), functions.ErrInvalid, "not exported")
	f.fails(f.migrateTo("guest", "", boundTo("own", "A")), functions.ErrInvalid, "no such Durable Object class")
	for _, want := range []string{"1", "2"} { // a step is taken once
		f.check(f.migrateTo("own", "A", boundTo("", "A")+upTo(1)))
		f.answers(get("own", "/"), want)
	}
	before, err := f.SetSecrets(f.Context(), "own", map[string]*string{"S": new("s")})
	f.check(err)
	f.check(f.migrateTo("guest", "", boundTo("own", "A")))
	f.answers(get("guest", "/"), "3")

	f.check(f.migrateTo("own", "B", boundTo("", "B")+upTo(2)))
	f.answers(get("own", "/"), "4")
	f.answers(get("guest", "/"), "5")
	_, err = f.Activate(f.Context(), "own", before.Version, "")
	f.fails(err, functions.ErrInvalid, "classes have changed")
	f.fails(f.migrateTo("own", "", ""), functions.ErrInvalid, "not exported")
	f.fails(f.migrateTo("own", "", upTo(3)), functions.ErrInvalid, "the script guest is bound to it")

	f.check(f.Delete(f.Context(), "guest"))
	f.check(f.migrateTo("own", "B", boundTo("", "B")+upTo(4)))
	f.answers(get("own", "/"), "1")
	f.fails(f.migrateTo("own", "", `"migrations": [`+steps[2]+"]"), functions.ErrInvalid, `lack the script's tag "v4"`)
}

func TestExportsDeclareClasses(t *testing.T) {
	f := newFixture(t)
	const created = `{"type": "durable-object", "storage": "sqlite"}`
	f.check(f.migrateTo("own", "A", boundTo("", "A")+`"exports": {"A": `+created+`}`))
	f.answers(get("own", "/"), "1")
	for _, want := range []string{"2", "3"} {
		f.check(f.migrateTo("own", "B", boundTo("", "B")+`"exports": {"B": `+created+`, "A": {"type": "durable-object", "state": "renamed", "renamed_to": "B"}}`))
		f.answers(get("own", "/"), want)
	}
	f.fails(f.migrateTo("own", "B", `"exports": {"B": {"type": "workflow"}}`), functions.ErrInvalid, `export "B"`)
}
