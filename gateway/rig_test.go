package gateway

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
)

func TestMain(m *testing.M) {
	functions.RunnerMain()
	// Left alone, Pebble sleeps and refuses requests at random.
	if err := errors.Join(os.Setenv("PEBBLE_VA_NOSLEEP", "1"), os.Setenv("PEBBLE_WFE_NONCEREJECT", "0")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func testConfig(t *testing.T) Config {
	return Config{
		DataDir: filepath.Join(t.TempDir(), "data"),
		Listen:  "127.0.0.1:0", AdminListen: "127.0.0.1:0", Domain: "example.test",
		Log: slog.New(slog.DiscardHandler),
	}
}

// rig is a running server and the means to call it as root.
type rig struct {
	*Server
	t      *testing.T
	target adminapi.Target
	admin  *adminapi.Client
}

func start(t *testing.T, config Config) *rig {
	t.Helper()
	server, err := Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return adopt(t, server, config)
}

func adopt(t *testing.T, server *Server, config Config) *rig {
	r := &rig{Server: server, t: t, target: must(adminapi.Find(config.DataDir))}
	t.Cleanup(r.stop)
	r.admin = adminapi.NewClient(r.target)
	return r
}

func (r *rig) stop() {
	if err := r.Shutdown(context.WithoutCancel(r.t.Context())); err != nil {
		r.t.Error(err)
	}
}

// request returns an unsigned request to the public port, under any host name.
func (r *rig) request(method, host, path, body string) *http.Request {
	request := must(http.NewRequest(method, r.Info.Endpoint+path, strings.NewReader(body)))
	if host != "" {
		request.Host = host
	}
	return request
}

func (r *rig) signed(method, host, path, body string) *http.Request {
	return r.sign(r.request(method, host, path, body))
}

func (r *rig) sign(request *http.Request) *http.Request {
	request.Header.Set("X-Amz-Content-Sha256", "UNSIGNED-PAYLOAD")
	key := aws.Credentials{AccessKeyID: r.target.AccessKey, SecretAccessKey: r.target.SecretKey}
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true }) // as S3 clients do
	if err := signer.SignHTTP(r.t.Context(), key, request, "UNSIGNED-PAYLOAD", "s3", "auto", time.Now()); err != nil {
		r.t.Fatal(err)
	}
	return request
}

// expect sends a request, checks its status and a part of its body, and returns the body.
func (r *rig) expect(request *http.Request, status int, part string) string {
	r.t.Helper()
	request.Close = true
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	body := string(must(io.ReadAll(response.Body)))
	if response.StatusCode != status || !strings.Contains(body, part) {
		r.t.Errorf("%s %s%s: got %d %.300q, want %d with %q", request.Method, request.Host, request.URL.Path, response.StatusCode, body, status, part)
	}
	return body
}

// module returns the deployment of a script whose fetch handler has this body.
func module(t *testing.T, body string) adminapi.Deployment {
	path := filepath.Join(t.TempDir(), "script.js")
	if err := os.WriteFile(path, []byte("export default { async fetch(request, env) { "+body+" } }"), 0o600); err != nil {
		t.Fatal(err)
	}
	return adminapi.Deployment{Bundle: must(functions.Build(path))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pollUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatal("never happened:", what)
		}
	}
}

func refused(t *testing.T, err error, status int, part string) {
	t.Helper()
	if e, ok := errors.AsType[*adminapi.Error](err); !ok || e.Status != status || !strings.Contains(e.Message, part) {
		t.Errorf("got %#v, want status %d with %q", err, status, part)
	}
}
