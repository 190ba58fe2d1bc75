package gateway

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func TestHostChoosesWhatIsServed(t *testing.T) {
	r := start(t, testConfig(t))
	r.expect(r.signed("PUT", "", "/my.files", ""), 200, "")
	r.expect(r.signed("PUT", "my.files.example.test", "/a.txt", "hello"), 200, "")
	r.expect(r.signed("GET", "example.test:1", "/my.files/a.txt", ""), 200, "hello")
	r.expect(r.request("GET", "my.files.web.example.test", "/a.txt", ""), 403, "")

	must(r.admin.SetPublic(t.Context(), "my.files", true))
	r.expect(r.request("GET", "My.Files.WEB.example.test.:9000", "/a.txt", ""), 200, "hello")
	r.expect(r.request("GET", "my.files.example.test", "/a.txt", ""), 200, "hello")
	r.expect(r.request("GET", "[::1]:9000", "/my.files/a.txt", ""), 200, "hello")
	r.expect(r.request("GET", "my.files.example.test", "/", ""), 403, "AccessDenied")
	r.expect(r.request("PUT", "my.files.web.example.test", "/a.txt", "other"), 405, "")
	r.expect(r.request("BREW", "", "/", ""), 501, "<Code>NotImplemented</Code>")

	must(r.admin.Deploy(t.Context(), "echo", module(t, `return new Response(request.url + " " + await request.text())`)))
	r.expect(r.request("POST", "echo.fn.example.test", "/p?q", "hi"), 200, "http://echo.fn.example.test/p?q hi")
	r.expect(r.request("GET", "absent.fn.example.test", "/", ""), 404, "No script")
}

func TestFailedScriptIsAServerErrorThatQuotesNothing(t *testing.T) {
	r := start(t, testConfig(t))
	must(r.admin.Deploy(t.Context(), "broken", module(t, `throw new Error("private")`)))
	if body := r.expect(r.request("GET", "broken.fn.example.test", "/", ""), 500, "failed"); strings.Contains(body, "private") {
		t.Errorf("the caller was told %q", body)
	}
}

// startUpload sends the head of a PUT, waits to be asked for the body, and sends all of it but a byte.
func (r *rig) startUpload(path, body string) (*net.TCPConn, *bufio.Reader) {
	request := r.signed("PUT", "", path, body)
	request.Header.Set("Expect", "100-continue")
	c := must(net.Dial("tcp", request.URL.Host)).(*net.TCPConn)
	r.t.Cleanup(func() { c.Close() })
	in := bufio.NewReader(c)
	request.Header.Set("Content-Length", strconv.Itoa(len(body)))
	must(c.Write(must(httputil.DumpRequest(request, false))))
	if status := readStatus(in); status != http.StatusContinue {
		r.t.Fatalf("got status %d before the body", status)
	}
	must(io.WriteString(c, body[:len(body)-1]))
	return c, in
}

func readStatus(in *bufio.Reader) int {
	response, err := http.ReadResponse(in, nil)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestTruncatedUploadStoresNothing(t *testing.T) {
	r := start(t, testConfig(t))
	r.expect(r.signed("PUT", "", "/files", ""), 200, "")
	r.expect(r.signed("PUT", "", "/files/k", "old"), 200, "")
	c, in := r.startUpload("/files/k", strings.Repeat("x", 100_000))
	_ = c.CloseWrite()
	if status := readStatus(in); status != http.StatusBadRequest {
		t.Errorf("got status %d", status)
	}
	r.expect(r.signed("GET", "", "/files/k", ""), 200, "old")
}

func TestShutdownFinishesAnUploadBeforeClosingTheStore(t *testing.T) {
	config := testConfig(t)
	r := start(t, config)
	r.expect(r.signed("PUT", "", "/files", ""), 200, "")
	c, in := r.startUpload("/files/k", "hello")

	stopped := make(chan struct{})
	go func() { r.stop(); close(stopped) }()
	for { // until the shutdown has begun
		if _, err := adminapi.Find(config.DataDir); err != nil {
			break
		}
	}
	must(io.WriteString(c, "o"))
	if status := readStatus(in); status != http.StatusOK {
		t.Errorf("got status %d", status)
	}
	c.Close()
	<-stopped

	r = start(t, config)
	r.expect(r.signed("GET", "", "/files/k", ""), 200, "hello")
}

func TestMistakenStartFormatsNothing(t *testing.T) {
	taken := must(net.Listen("tcp", "127.0.0.1:0"))
	defer taken.Close()
	for want, spoil := range map[string]func(*Config){
		"S3 port":         func(c *Config) { c.Listen = taken.Addr().String() },
		"admin port":      func(c *Config) { c.AdminListen = taken.Addr().String() },
		"HOST:PORT":       func(c *Config) { c.Listen = "nowhere" },
		"data folder":     func(c *Config) { c.DataDir = "" },
		"needs a TLS":     func(c *Config) { c.HTTPListen = "127.0.0.1:0" },
		"ACME directory":  func(c *Config) { c.ACMEEmail = "ops@example.test" },
		"domain":          func(c *Config) { c.Domain = "http://example.test" },
		"TLS certificate": func(c *Config) { c.TLSCert, c.TLSKey = "absent.pem", "absent.key" },
		"access log":      func(c *Config) { c.AccessLog = filepath.Join(t.TempDir(), "absent", "access.log") },
		"absent.mmdb":     func(c *Config) { c.GeoIP = []string{"absent.mmdb"} },
		"trusted proxy":   func(c *Config) { c.TrustedProxies = []string{"nginx"} },
		"allowed network": func(c *Config) { c.AllowNet = []string{"10/8"} },
		"colo":            func(c *Config) { c.Colo = "New York" },
		"metrics token":   func(c *Config) { c.MetricsToken = "short" },
		"secret key":      func(c *Config) { c.AccessKey = "only-half" },
		"secret key must": func(c *Config) { c.AccessKey, c.SecretKey = "admin", "short" },
		"access key must": func(c *Config) { c.AccessKey, c.SecretKey = "a/b", "long enough" },
	} {
		config := testConfig(t)
		spoil(&config)
		if _, err := Start(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one about the %s", err, want)
		}
		if _, err := os.Stat(config.DataDir); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: the data folder was made", want)
		}
	}
}

func TestRootKey(t *testing.T) {
	config := testConfig(t)
	first := start(t, config)
	if mode := must(os.Stat(filepath.Join(config.DataDir, "server.json"))).Mode(); mode != 0o600 {
		t.Errorf("the key's file has mode %v", mode)
	}
	if _, err := Start(t.Context(), config); err == nil {
		t.Fatal("two servers share a data folder")
	}
	if target := must(adminapi.Find(config.DataDir)); target.AdminURL != first.target.AdminURL {
		t.Errorf("the refused server announced itself at %s", target.AdminURL)
	}
	first.stop()

	again := start(t, config)
	if again.target.SecretKey == "" || again.target.SecretKey != first.target.SecretKey {
		t.Error("the random key was not kept")
	}
	again.stop()

	config.AccessKey, config.SecretKey, config.MasterKey = "operator", "a secret: with a colon", "a master key of some length"
	given := start(t, config)
	if given.target.SecretKey != "" {
		t.Error("the secret is on the disk in spite of the master key")
	}
	old := adminapi.Target{AdminURL: given.target.AdminURL, AccessKey: first.target.AccessKey, SecretKey: first.target.SecretKey}
	if _, err := adminapi.NewClient(old).Buckets(t.Context()); err == nil {
		t.Error("the replaced key still works")
	}
	given.target.AccessKey, given.target.SecretKey = config.AccessKey, config.SecretKey
	must(adminapi.NewClient(given.target).Buckets(t.Context()))
}
