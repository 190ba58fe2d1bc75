package cli

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/gateway"
)

func TestMain(m *testing.M) {
	functions.RunnerMain()
	os.Exit(m.Run())
}

// shell runs commands in an environment of its own.
type shell struct {
	t   *testing.T
	env map[string]string
}

func newShell(t *testing.T) *shell {
	return &shell{t, map[string]string{"HOME": t.TempDir(), "LEDGE_LISTEN": "127.0.0.1:0", "LEDGE_ADMIN_LISTEN": "127.0.0.1:0"}}
}

func (s *shell) process(stdout, stderr io.Writer, args []string) Process {
	return Process{
		Args:   append([]string{"bin/ledge"}, args...),
		Getenv: func(name string) string { return s.env[name] },
		Stdout: stdout, Stderr: stderr,
	}
}

// expect runs a command, checks its status and a part of its output, and returns the output.
func (s *shell) expect(status int, part string, args ...string) string {
	s.t.Helper()
	var output strings.Builder
	if got := Run(s.t.Context(), s.process(&output, &output, args)); got != status || !strings.Contains(output.String(), part) {
		s.t.Errorf("%q: status %d, want %d with %q:\n%s", args, got, status, part, &output)
	}
	return output.String()
}

// serve starts a server for the length of the test.
func (s *shell) serve(flags ...string) (info gateway.Info) {
	s.t.Helper()
	ctx, stop := context.WithCancel(s.t.Context())
	output, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- Run(ctx, s.process(stdout, s.t.Output(), append([]string{"serve", "--json"}, flags...)))
		stdout.Close()
	}()
	s.t.Cleanup(func() {
		stop()
		output.Close()
		if got := <-status; got != 0 {
			s.t.Errorf("serve ended with status %d", got)
		}
	})
	if err := json.NewDecoder(output).Decode(&info); err != nil {
		s.t.Fatal(err)
	}
	return info
}

func (s *shell) write(name string, content []byte) string {
	path := filepath.Join(s.env["HOME"], name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		s.t.Fatal(err)
	}
	return path
}

func TestWrongCommandLines(t *testing.T) {
	s := newShell(t)
	for line, part := range map[string]string{
		"sevre":                    "serve",
		"bucket pubic site":        `"pubic" for "ledge bucket": did you mean public?`,
		"bucket public":            "ledge bucket public BUCKET",
		"script attach guard":      "SCRIPT BUCKET",
		"usage --moth 1":           "--moth",
		"deploy a.js --anonymous":  "--bucket",
		"deploy a.js --bucket=":    "--bucket",
		"deploy a.js --cpu-ms 0":   "--cpu-ms",
		"serve --parity -1":        "--parity",
		"serve --tls-cert a.pem":   "--tls-key",
		"serve --log-level chatty": "chatty",
		"serve --log-format xml":   "xml",
	} {
		s.expect(exitMisuse, part, strings.Fields(line)...)
	}
	s.env["LEDGE_PARITY"] = "two"
	s.expect(exitMisuse, "LEDGE_PARITY", "serve")
}

func TestNoServer(t *testing.T) {
	s := newShell(t)
	s.expect(exitFailed, "Start one with: bin/ledge serve\n", "usage")
	s.expect(0, `"version"`, "version", "--json")

	// What a killed server leaves behind is not believed.
	stale := s.write("server.json", []byte(`{"admin_url":"http://127.0.0.1:0","access_key":"a","secret_key":"b"}`))
	s.expect(exitFailed, "no server is running", "env", "--data", filepath.Dir(stale))

	s.env[adminURLVar] = "127.0.0.1:9001"
	s.expect(exitFailed, "must be a URL", "usage")
}

func TestLocalKeyGoesToNoOtherServer(t *testing.T) {
	s := newShell(t)
	info := s.serve()
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was called") }))
	defer other.Close()

	s.env[adminURLVar] = other.URL
	s.expect(exitFailed, accessKeyVar, "bucket", "list")
	s.env[adminURLVar] = info.AdminURL + "/"
	s.expect(0, "BUCKET", "bucket", "list")
	s.env[accessKeyVar], s.env[secretKeyVar] = "someone", "else's secret"
	s.expect(exitFailed, "is wrong", "bucket", "list")
}

func TestFlagsComeFromTheEnvironment(t *testing.T) {
	s := newShell(t)
	s.env["LEDGE_DRIVE"] = strings.Join([]string{t.TempDir(), t.TempDir(), t.TempDir()}, ",")
	s.env["LEDGE_PARITY"], s.env["LEDGE_DOMAIN"] = "0", "overruled.test"
	if info := s.serve("--domain", "flag.test"); info.Drives != 3 || info.ParityShards != 0 || !strings.Contains(info.SiteURL, "flag.test") {
		t.Errorf("got %+v", info)
	}
}

func TestEnvSurvivesTheShell(t *testing.T) {
	s := newShell(t)
	const secret = `it's "$HOME" and $(true) \ *`
	data := filepath.Join(t.TempDir(), "my data")
	s.env[accessKeyVar], s.env[secretKeyVar] = "operator", secret
	info := s.serve("--data", data)

	script := newShell(t).expect(0, "export", "env", "--data", data)
	sh := exec.Command("sh", "-c", script+`printf '%s|' "$AWS_ENDPOINT_URL" "$AWS_SECRET_ACCESS_KEY" "$LEDGE_DATA" "$AWS_SESSION_TOKEN" "$AWS_CA_BUNDLE"`)
	sh.Env = []string{"AWS_SESSION_TOKEN=stale"}
	if got, err := sh.Output(); err != nil || string(got) != info.Endpoint+"|"+secret+"|"+data+"|||" {
		t.Errorf("got %q, error %v", got, err)
	}
}

func TestSelfSignedCertificateIsTrusted(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // for its certificate
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	s := newShell(t)
	cert := s.write("cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}))
	s.serve("--tls-cert", cert, "--tls-key", s.write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	s.expect(0, "AWS_CA_BUNDLE="+quote(cert), "env")
	s.expect(0, `"AWS_ENDPOINT_URL": "https://127.0.0.1:`, "env", "--json")
}

func TestScriptCommands(t *testing.T) {
	s := newShell(t)
	s.serve()
	path := s.write("My_Api.v2.ts", []byte(`export default { fetch(): Response { return new Response("hi") } }`))
	s.expect(exitFailed, `no bucket named "absent"`, "deploy", path, "--bucket", "s3://absent/")
	s.expect(0, "[]", "script", "list", "--json")
	s.expect(0, "http://my-api-v2.fn.localhost:", "deploy", path, "--cpu-ms", "70")
	s.expect(exitFailed, "broken.js:2", "deploy", s.write("broken.js", []byte("\nlet = = 1")), "--name", "my-api-v2")

	noisy := s.write("noisy.js", []byte(`throw new Error("\x1b[2Jboom"); export default { fetch() {} }`))
	if output := s.expect(exitFailed, "boom", "deploy", noisy); strings.Contains(output, "\x1b") {
		t.Errorf("a script's escape reached the terminal: %q", output)
	}

	s.expect(0, "70 ms", "script", "list")
	s.expect(exitFailed, `no bucket named "absent"`, "script", "attach", "my-api-v2", "--bucket", "absent")
	s.expect(0, "Deleted my-api-v2", "script", "delete", "my-api-v2")
	s.expect(0, "TOTAL", "usage")
	s.expect(0, `"egress_cost": 0`, "usage", "--json")
}

func TestWelcome(t *testing.T) {
	var text strings.Builder
	a := &app{Process: newShell(t).process(nil, nil, nil), data: "/my data"}
	a.welcome(&text, gateway.Info{ParityShards: 2, SharedDisk: true}, a.data)
	for _, part := range []string{`eval "$(bin/ledge env --data '/my data')"`, "bit rot"} {
		if !strings.Contains(text.String(), part) {
			t.Errorf("no %q in:\n%s", part, &text)
		}
	}
}

func TestSize(t *testing.T) {
	for n, want := range map[int64]string{0: "0 B", 1023: "1023 B", 1536: "1.5 KiB", 1<<20 - 1: "1.0 MiB", 1<<63 - 1: "8.0 EiB"} {
		if got := size(n); got != want {
			t.Errorf("%d: got %s, want %s", n, got, want)
		}
	}
}

// visitor returns a function that gets a page from a server, and checks its body.
func (s *shell) visitor(info gateway.Info) func(host, path, want string) http.Header {
	return func(host, path, want string) http.Header {
		s.t.Helper()
		request, _ := http.NewRequest(http.MethodGet, info.Endpoint+path, nil)
		request.Host, request.Close = host, true
		response, err := http.DefaultTransport.RoundTrip(request)
		if err != nil {
			s.t.Fatal(err)
		}
		defer response.Body.Close()
		if got, _ := io.ReadAll(response.Body); string(got) != want {
			s.t.Errorf("%s%s: got %q, want %q", host, path, got, want)
		}
		return response.Header
	}
}
