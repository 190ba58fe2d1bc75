package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

const greeter = `
interface Greeting { hello: string; method: string; body: string }

export default {
  async fetch(request: Request): Promise<Response> {
    const hello = new URL(request.url).searchParams.get("name") ?? "world";
    const greeting: Greeting = { hello, method: request.method, body: await request.text() };
    return Response.json(greeting);
  },
};
`

func TestTypeScriptAnswersOnItsOwnHost(t *testing.T) {
	ledgetest.EachScheme(t, func(t *testing.T, s *ledgetest.Server) {
		must(t, s.Deploy("greeter.ts", greeter))
		reply := s.Fetch(http.MethodPost, s.At("greeter.fn.localhost", "/?name=Zo%C3%AB"), "ping")
		if reply.Status != http.StatusOK || reply.Body != `{"hello":"Zoë","method":"POST","body":"ping"}` || reply.Header.Get("Content-Type") != "application/json" {
			t.Errorf("got %+v", reply)
		}
		s.Expect(s.At("nobody.fn.localhost", "/"), http.StatusNotFound, "")
	})
}

func TestADeployIsAllOrNothingAndSurvivesACrash(t *testing.T) {
	s := ledgetest.New(t, "http")
	answering := func(expression string) string {
		return "export default {\n  fetch() {\n    return new Response(" + expression + ");\n  },\n};\n"
	}
	expect := func(text string) {
		t.Helper()
		s.Expect(s.At("app.fn.localhost", "/"), http.StatusOK, text)
	}
	must(t, s.Deploy("app.js", answering(`"first"`)))
	expect("first")

	if err := s.Deploy("app.js", answering(`"second" +`)); err == nil || !strings.Contains(err.Error(), "app.js:3:") {
		t.Errorf("deploying a syntax error on line 3: %v", err)
	}
	expect("first")
	if err := s.Deploy("app.js", "throw new Error('not today');\n"+answering(`"third"`)); err == nil || !strings.Contains(err.Error(), "not today") {
		t.Errorf("deploying a script that throws as it starts: %v", err)
	}
	expect("first")

	must(t, s.Deploy("app.js", answering(`"fourth"`)))
	expect("fourth")
	s.Kill()
	s.Start()
	expect("fourth")
}

func TestARunawayScriptHarmsOnlyItsOwnRequest(t *testing.T) {
	s := ledgetest.New(t, "http")
	b := s.NewBucket("files")
	must(t, s.Deploy("greeter.ts", greeter))
	must(t, s.Deploy("wild.js", `
const deeper = (n) => deeper(n + 1) + 1;

export default {
  fetch(request) {
    const kept = [];
    switch (new URL(request.url).pathname) {
      case "/spin": for (;;);
      case "/hoard": for (;;) kept.push(new Uint8Array(8 << 20).fill(1));
      case "/recurse": deeper(0);
    }
    return new Response("tame");
  },
};`))

	for _, path := range []string{"/spin", "/hoard", "/recurse"} {
		if reply := s.Fetch(http.MethodGet, s.At("wild.fn.localhost", path), ""); reply.Status/100 != 5 {
			t.Errorf("%s: got %+v, want a 5xx", path, reply)
		}
		s.Expect(s.At("wild.fn.localhost", "/"), http.StatusOK, "tame")
		s.Expect(s.At("greeter.fn.localhost", "/"), http.StatusOK, "world")
		must(t, b.Put("k", []byte(path)))
		b.ExpectExactly(map[string][]byte{"k": []byte(path)})
	}
}

func TestAScriptOnABucketSeesEveryWayOfWriting(t *testing.T) {
	ledgetest.EachScheme(t, func(t *testing.T, s *ledgetest.Server) {
		b := s.NewBucket("uploads")
		must(t, s.Deploy("guard.js", `
export default {
  async fetch(request) {
    const { key } = request.ledge;
    if (request.method === "PUT" && key.endsWith(".exe")) return new Response("no programs", { status: 403 });
    if (request.method === "PUT" && key.endsWith(".txt")) return fetch(request, { body: (await request.text()).toUpperCase() });
    return fetch(request);
  },
};`, "--bucket", "uploads"))

		large := ledgetest.Content("large", ledgetest.PartBytes+1)
		for name, put := range map[string]func(string, []byte) error{"whole": b.Put, "parts": b.PutInParts} {
			if err := put(name+".exe", large); err == nil || !strings.Contains(err.Error(), "StatusCode: 403") {
				t.Errorf("%s.exe: got %v, want a 403", name, err)
			}
			must(t, put(name+".bin", large))
			must(t, put(name+".txt", []byte("quiet")))
		}
		b.ExpectExactly(map[string][]byte{"whole.bin": large, "parts.bin": large, "whole.txt": []byte("QUIET"), "parts.txt": []byte("QUIET")})
	})
}
