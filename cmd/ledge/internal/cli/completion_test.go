package cli

import (
	"strings"
	"testing"
)

func TestCompletionOffersWhatTheServerHas(t *testing.T) {
	s := newShell(t)
	offers := func(line, want string) {
		t.Helper()
		got, _, _ := strings.Cut(s.expect(0, "", append([]string{"__completeNoDesc"}, strings.Split(line, " ")...)...), "Completion ended")
		if got = strings.Join(strings.Fields(got), " "); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
	offers("bucket public ", ":4") // no server yet
	offers("serve --log-format j", "json :4")
	offers("serve --drive ", ":16")
	offers("deploy ", ":0")
	offers("buc", "bucket :4")

	s.serve()
	s.write("wrangler.toml", []byte("name = 'api'\nmain = 'api.js'\n[[r2_buckets]]\nbinding = 'B'\nbucket_name = 'photos'\n"))
	s.expect(0, "", "deploy", strings.TrimSuffix(s.write("api.js", []byte(`export default { fetch() { return new Response("") } }`)), "api.js"))
	s.expect(0, "", "kv", "create", "sessions")
	s.expect(0, "", "kv", "create", "$(date)")
	offers("script attach ", "api :4")
	offers("script attach api ph", "photos :4")
	offers("script attach api photos ", ":4")
	offers("usage --bucket ", "photos :4")
	offers("event add photos --script ", "api :4")
	offers("kv get ", "sessions :4")
	offers("kv create ", ":4")

	for _, shell := range []string{"bash", "zsh", "fish"} {
		s.expect(0, "__complete", "completion", shell)
	}
	s.expect(exitMisuse, "csh", "completion", "csh")
}
