//go:build e2e

package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// application is a deployed script that is built on a library from npm.
type application struct {
	t      *testing.T
	server *ledgetest.Server
	host   string
}

func TestClientNPMLibraries(t *testing.T) {
	t.Parallel()
	for path, test := range map[string]func(application){"hono": useHono, "itty.ts": useItty, "jose.ts": useJose, "zod.ts": useZod} {
		name := strings.TrimSuffix(path, ".ts")
		t.Run(name, func(t *testing.T) {
			s := ledgetest.New(t, "http")
			s.Run("deploy", "wrangler/testdata/"+path, "--name", name)
			test(application{t, s, name + ".fn.localhost"})
		})
	}
}

func (a application) get(path string, status int, text string, header ...string) ledgetest.Reply {
	a.t.Helper()
	return a.server.Expect(a.server.At(a.host, path), status, text, header...)
}

func (a application) post(path, contentType, body string, status int, text string) {
	a.t.Helper()
	reply := a.server.Fetch(http.MethodPost, a.server.At(a.host, path), body, "Content-Type", contentType)
	if reply.Status != status || !strings.Contains(reply.Body, text) {
		a.t.Errorf("POST %s: got %d %.500q, want %d with %q", path, reply.Status, reply.Body, status, text)
	}
}

func (a application) hasHeaders(reply ledgetest.Reply, names ...string) {
	a.t.Helper()
	for _, name := range names {
		if reply.Header.Get(name) == "" {
			a.t.Errorf("no %s in %v", name, reply.Header)
		}
	}
}

func useHono(a application) {
	user := a.get("/users/7?tag=a&tag=%C3%A9", 200, `{"id":"7","tags":["a","é"]}`)
	a.hasHeaders(user, "X-Request-Id", "Server-Timing", "X-Frame-Options", "Access-Control-Allow-Origin")
	a.get("/users/7?tag=a&tag=%C3%A9", 304, "", "If-None-Match", user.Header.Get("ETag"))
	a.get("/users/x", 404, "Not Found")
	a.get("/page?name=%3Cb%3E", 200, `<h1 class="title">&lt;b&gt;</h1>`)

	const form = "--x\r\nContent-Disposition: form-data; name=\"title\"\r\n\r\nnotes\r\n" +
		"--x\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.txt\"\r\n\r\nhello\r\n--x--\r\n"
	a.post("/form", "multipart/form-data; boundary=x", form, 200, "notes a.txt hello")
	a.post("/form", "text/plain", strings.Repeat("x", 1001), 413, "")

	a.get("/admin", 401, "")
	a.get("/admin", 200, "welcome", "Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("ada:pw")))
	login := a.get("/login", 200, "ey")
	cookie, _, _ := strings.Cut(login.Header.Get("Set-Cookie"), ";")
	a.get("/me", 200, "ada ada", "Authorization", "Bearer "+login.Body, "Cookie", cookie)
	a.get("/me", 401, "", "Authorization", "Bearer x"+login.Body)

	a.get("/events", 200, "data: one\n\ndata: two\n\n")
	a.get("/context", 200, "/context")
	a.get("/cached", 200, a.get("/cached", 200, "-").Body)
	a.get("/slow", 504, "")
	a.get("/teapot", 418, "short and stout")
}

func useItty(a application) {
	a.hasHeaders(a.get("/todos/3?a=1&a=2", 200, `{"id":"3","query":{"a":["1","2"]}}`), "Access-Control-Allow-Origin")
	a.post("/todos", "application/json", `{"title":"write"}`, 200, `{"saved":{"title":"write"}}`)
	a.post("/todos", "text/plain", "plain", 200, `{"saved":"plain"}`)
	a.get("/files/a/b.txt", 200, `"a/b.txt"`)
	a.get("/locked", 423, `"error":"locked"`)
	a.get("/absent", 404, `"status":404`)
}

func useJose(a application) {
	for _, algorithm := range []string{"HS256", "ES256", "ES512", "EdDSA", "PS256"} {
		a.get("/sign/"+algorithm, 200, "ada")
	}
	for _, algorithm := range []string{"dir", "A256KW", "A256GCMKW", "PBES2-HS256+A128KW", "ECDH-ES+A128KW"} {
		a.get("/encrypt/"+algorithm, 200, "ada")
	}
	token := func(claims, secret string) string {
		encode := base64.RawURLEncoding.EncodeToString
		signed := encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(claims))
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(signed))
		return signed + "." + encode(mac.Sum(nil))
	}
	const secret = "a shared secret of just 32 bytes"
	a.get("/verify/"+token(`{"sub":"grace"}`, secret), 200, "grace")
	a.get("/verify/"+token(`{"sub":"grace"}`, "another"), 401, "JWSSignatureVerificationFailed: ")
	a.get("/verify/"+token(`{"exp":1}`, secret), 401, "JWTExpired: ")
}

func useZod(a application) {
	const order = `{"id":"3f2b8c1e-9d4a-4b6f-8a1c-2e5d7f9b0c3a","email":"ada@example.com","site":"https://example.com","mood":"🙂","host":"::1",`
	a.post("/", "application/json", order+`"placed":"2001-09-09T01:46:40Z","count":"2","payment":{"kind":"cash"},"extra":1}`,
		200, order+`"placed":1000000000000,"count":2,"payment":{"kind":"cash"}}`)
	for _, fault := range []string{"Invalid email address", "at payment.last", "the coupon has expired", "Invalid emoji"} {
		a.post("/", "application/json", `{"email":"ada","mood":"a","payment":{"kind":"card","last":"1"},"coupon":"expired"}`, 422, fault)
	}
	a.get("/", 200, `"required":["id","email","placed","payment"]`)
}
