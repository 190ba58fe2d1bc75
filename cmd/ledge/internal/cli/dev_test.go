package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// follow runs a command that lasts until the test ends. The function returned
// reads its output up to a line that holds part.
func (s *shell) follow(args ...string) (await func(part string)) {
	ctx, stop := context.WithTimeout(s.t.Context(), time.Minute) // only so that a broken test ends
	output, both := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- Run(ctx, s.process(both, both, args))
		both.Close()
	}()
	lines := bufio.NewScanner(output)
	s.t.Cleanup(func() {
		stop()
		_, _ = io.Copy(io.Discard, output)
		if got := <-status; got != 0 {
			s.t.Errorf("%q ended with status %d", args, got)
		}
	})
	return func(part string) {
		s.t.Helper()
		var seen []string
		for lines.Scan() {
			if seen = append(seen, lines.Text()); strings.Contains(lines.Text(), part) {
				return
			}
		}
		s.t.Fatalf("%q printed no %q, only %q", args, part, seen)
	}
}

func TestDevRedeploysOnSaveWhileRoutesAndTailsGoOn(t *testing.T) {
	s, dir := newShell(t), t.TempDir()
	info := s.serve()
	save := func(name, text string) {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	visit := s.visitor(info)
	const own = "app.fn.localhost"
	save("app/wrangler.toml", "name = 'app'\nmain = 'main.ts'\nassets.directory = 'public'")
	save("app/public/a.txt", "file")
	save("word.ts", `export const word: string = "one"`)
	save("app/main.ts", `import { word } from "../word";
		export default { fetch(request: Request) {
			if (request.url.endsWith("/fail")) throw new Error("oh\x1b[2J");
			return new Response(word);
		} }`)

	dev := s.follow("dev", filepath.Join(dir, "app"))
	dev(own)
	visit(own, "/", "one")
	dev("GET http://" + own + "/ 200")

	save("word.ts", `export { word } from "./new/word"`)
	dev("Waiting for a change")
	visit(own, "/", "one")
	save("new/word.ts", `export const word = "two"`)
	dev("Deployed app")
	visit(own, "/", "two")
	save("app/public/b.txt", "added")
	dev("Deployed app")
	visit(own, "/b.txt", "added")

	s.expect(0, "a.test/* goes to app", "route", "add", "A.test/*", "app")
	s.expect(0, "", "route", "exempt", "a.test/skip")
	s.expect(0, "a.test/skip  -", "route", "list")
	s.expect(0, "serves the script app", "domain", "add", "b.test", "--script", "app")
	s.expect(exitMisuse, "usage", "domain", "add", "b.test", "bucket", "--script", "app")
	s.expect(exitMisuse, "--status", "script", "tail", "app", "--status", "fine")
	tail := s.follow("script", "tail", "app", "--status", "error")
	tail("Listening")
	visit("b.test", "/", "two")
	visit("a.test", "/fail", "The script failed. The server's log has the cause.\n")
	tail("Error: oh\ufffd[2J")
	tail("main.ts:3")
	s.expect(0, "Removed", "route", "remove", "a.test/*")
}

func TestDevVarsNeitherReplaceSecretsNorOutlastDev(t *testing.T) {
	s := newShell(t)
	info, dir := s.serve(), s.env["HOME"]
	visit := s.visitor(info)
	if err := os.Mkdir(filepath.Join(dir, "app"), 0o700); err != nil {
		t.Fatal(err)
	}
	dir = filepath.Join(dir, "app")
	s.write("app/wrangler.toml", []byte("name = 'app'\nmain = 'main.js'\nvars.A = 'var'\nassets.directory = '.'"))
	s.write("app/main.js", []byte(`export default { fetch: (_, env) => new Response([env.A, env.B, env.C].join()) }`))
	s.write("app/.dev.vars", []byte("\ufeffA=a\r\nB=b\r\nC='c'\r\n"))
	s.expect(0, "Deployed app", "deploy", dir)
	s.pipe("real", "script", "secret", "put", "app", "B")
	visit("app.fn.localhost", "/.dev.vars", "var,real,")

	dev := s.follow("dev", dir)
	dev("secret, from .dev.vars")
	visit("app.fn.localhost", "/", "a,real,c")
	s.write("app/.dev.vars", []byte("hunter2"))
	dev(".dev.vars: line 1 is not NAME=VALUE")
	s.write("app/.dev.vars", []byte("C=changed"))
	dev("Deployed app")
	s.pipe("newer", "script", "secret", "put", "app", "B")
	visit("app.fn.localhost", "/", "var,newer,changed")

	s.expect(0, "Deployed app", "deploy", dir)
	visit("app.fn.localhost", "/", "var,newer,")
}
