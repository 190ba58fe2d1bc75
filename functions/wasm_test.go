package functions_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ledgestore/ledge/functions"
)

func TestWebAssembly(t *testing.T) {
	f := newFixture(t)
	f.check(f.deployFile("test", "testdata/wasm/cases.js", 30_000))
	if report, err := f.run(get("test", "/")); report != "all passed" {
		t.Errorf("%v\n%s", err, report)
	}
}

func plainWasm(t *testing.T) string {
	code, err := os.ReadFile("testdata/wasm/plain.wasm")
	if err != nil {
		t.Fatal(err)
	}
	return string(code)
}

func TestWasmIsHeldToTheLimits(t *testing.T) {
	f := newFixture(t)
	dir := writeFiles(t, "plain.wasm", plainWasm(t), "main.js", `import plain from "./plain.wasm";
		const fresh = () => new WebAssembly.Instance(plain).exports;`+handler(`
		const name = request.url.split("/").pop(), held = [];
		while (name === "hoard") held.push(fresh()), held.at(-1).grow(1000);
		return new Response(fresh()[name](100))`))
	main := filepath.Join(dir, "main.js")
	f.check(f.deployFile("test", main, 50))
	for _, runaway := range []string{"/spin", "/tail", "/smear", "/fork"} {
		f.refuses(get("test", runaway), "CPU time limit")
	}
	f.answers(get("test", "/sum"), "5050")

	f.check(f.deployFile("test", main, 30_000))
	f.refuses(get("test", "/hoard"), "memory")
	f.refuses(get("test", "/sink"), "exceeded") // the call stack's limit or the memory's, which are close
	f.answers(get("test", "/sum"), "5050")
}

func TestBadWasmIsRefusedAtDeploy(t *testing.T) {
	f := newFixture(t)
	const preamble = "\x00asm\x01\x00\x00\x00"
	const function = preamble + "\x01\x04\x01\x60\x00\x00\x03\x02\x01\x00"
	for code, reason := range map[string]string{
		"<html>":                                                      "bad.wasm: it does not begin as a WebAssembly module does",
		plainWasm(t)[:100]:                                            "ends too soon",
		preamble + "\x05\x04\x01\x00\x80\x10":                         "starts above the limit of 112 MiB",
		preamble + "\x05\x04\x01\x03\x01\x01":                         "nor are threads",
		function + "\x0a\x05\x01\x03\x00\x1a\x0b":                     "invalid function",
		function + "\x0a\x08\x01\x06\x00\x41\x01\x24\x00\x0b":         "global 0 is out of range",
		function + "\x0a\x0a\x01\x08\x01\xff\xff\xff\xff\x0f\x7f\x0b": "more than 50000 locals",
	} {
		dir := writeFiles(t, "bad.wasm", code, "main.js", `import bad from "./bad.wasm";`+handler("return bad"))
		f.fails(f.deployFile("test", filepath.Join(dir, "main.js"), 0), functions.ErrInvalid, reason)
	}
}
