package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// pipe runs a command that must succeed, with text on its standard input.
func (s *shell) pipe(text string, args ...string) {
	s.t.Helper()
	var output strings.Builder
	p := s.process(&output, &output, args)
	p.Stdin = strings.NewReader(text)
	if status := Run(s.t.Context(), p); status != 0 {
		s.t.Errorf("%q: status %d:\n%s", args, status, &output)
	}
}

func TestAProjectsLife(t *testing.T) {
	s := newShell(t)
	info, dir := s.serve(), filepath.Join(s.env["HOME"], "app")
	visit := s.visitor(info)
	if err := os.MkdirAll(filepath.Join(dir, "www"), 0o700); err != nil {
		t.Fatal(err)
	}
	s.write("app/wrangler.toml", []byte(`name = "app"
		main = "main.js"
		routes = ["app.example.test/*"]
		triggers.crons = ["0 6 1 JAN *"]
		services = [{ binding = "PEER", service = "peer" }]
		version_metadata.binding = "VERSION"
		assets = { directory = "www", binding = "ASSETS" }`))
	s.write("app/main.js", []byte(`export default { async fetch(request, env) {
		const texts = [env.ASSETS, env.PEER].map(async from => (await from.fetch("http://a.test/index.html")).text());
		return new Response([...await Promise.all(texts), env.VERSION.tag, env.A, env.B].join()) } }`))
	s.write("app/www/index.html", []byte("one"))
	s.write("app/www/a.css", []byte("b{}"))
	s.write("app/www/_redirects", []byte("/broken"))
	s.expect(0, "Deployed peer", "deploy", s.write("peer.js", []byte(`export default { fetch: () => new Response("peer") }`)))
	s.expect(0, "_redirects, line 1 is ignored", "deploy", dir, "--tag", "v1")
	if got := visit("app.example.test", "/a.css", "b{}").Get("Content-Type"); got != "text/css; charset=utf-8" {
		t.Errorf("a style sheet has the type %q", got)
	}
	visit("app.fn.localhost", "/api", "one,peer,v1,,")

	s.pipe("first\r\n", "script", "secret", "put", "app", "A")
	s.pipe("B=second", "script", "secret", "bulk", "app")
	s.expect(0, "A\nB\n", "script", "secret", "list", "app")
	s.write("app/www/index.html", []byte("two"))
	s.expect(0, "Uploaded 1 of 2 assets.\nUploaded version 4", "deploy", dir, "--upload-only", "--tag", "v2", "-m", "a\tnote")
	s.expect(0, "3 (live)", "script", "versions", "app")
	s.expect(exitFailed, `"9" is not the number or id`, "script", "activate", "app", "9")
	s.expect(0, "Version 4 of app is live", "script", "activate", "app", "4")
	visit("app.example.test", "/api", "two,peer,v2,first,second")

	s.expect(0, "Version 5 is live", "script", "secret", "delete", "app", "B")
	s.expect(0, "These secrets changed with it: B.", "script", "rollback", "app", "-m", "oops")
	s.expect(0, "oops", "script", "deployments", "app")
	s.expect(0, "Version 3 of app", "script", "rollback", "app")
	visit("app.example.test", "/", "one")

	s.expect(0, "0 6 1 JAN *", "script", "cron", "list", "app")
	s.expect(exitFailed, "hour must be", "script", "cron", "set", "app", "0 24 * * *")
	s.expect(0, "no cron triggers", "script", "cron", "clear", "app")
	s.expect(exitFailed, "no such script", "script", "rollback", "absent")
	s.expect(0, "Uploaded 2 of 2 assets", "deploy", dir, "--resend-assets")
	s.expect(0, "Deleted app", "script", "delete", "app")
	s.expect(0, "[]", "route", "list", "--json")
}

func TestSecretFilesAsPeopleSaveThem(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff# keys\r\nexport A = a#1 # why\r\n\r\nB=\r\nC=\"x\r\ny\\n$HOME\" # two\r\nD='\\n=\"'": `{"A":"a#1","B":"","C":"x\ny\n$HOME","D":"\\n=\""}`,

		"\ufeff {\"A\": \"a\", \"B\": null}\r\n": `{"A":"a","B":null}`,
		`{"A": hunter2}`:                         "the JSON must be one object whose values are strings, or null to delete",
		"\nA=1\nhunter2\n\n":                     "line 3 is not NAME=VALUE, or its quotes do not match",
		"A=\"hunter2\nB=1":                       "line 1 is not NAME=VALUE, or its quotes do not match",
		"A=\xff":                                 "a secret must be UTF-8 text: encode other bytes, in base64 for example",
	} {
		secrets, err := (&app{Process: Process{Stdin: strings.NewReader(text)}}).readSecrets(nil)
		if got, _ := json.Marshal(secrets); string(got) != want && fmt.Sprint(err) != want {
			t.Errorf("%q: got %s (%v), want %s", text, got, err, want)
		}
	}
}
