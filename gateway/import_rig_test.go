package gateway

import (
	"crypto/md5"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

// move is two servers, and between them a proxy that counts reads and can spoil answers.
type move struct {
	from, to *rig
	config   Config // of to
	request  adminapi.ImportRequest
	tamper   atomic.Pointer[func(*http.Response)]

	mu    sync.Mutex
	reads map[string]int // GETs of an object's bytes, by path
}

func newMove(t *testing.T) *move {
	t.Parallel()
	m := &move{from: start(t, testConfig(t)), config: testConfig(t), reads: map[string]int{}}
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(m.from.Info.Endpoint)))
	proxy.Transport, proxy.FlushInterval = &http.Transport{DisableKeepAlives: true, DisableCompression: true}, -1
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.ModifyResponse = func(r *http.Response) error {
		if r.Request.Method == http.MethodGet && r.Request.URL.Query().Get("x-id") == "GetObject" {
			m.mu.Lock()
			m.reads[r.Request.URL.Path]++
			m.mu.Unlock()
		}
		if tamper := m.tamper.Load(); tamper != nil { //nolint:bodyclose // this is a function, not a response
			(*tamper)(r)
		}
		return nil
	}
	front := httptest.NewServer(proxy)
	t.Cleanup(front.Close)
	m.to = start(t, m.config)
	m.request.Source = adminapi.ImportSource{Endpoint: front.URL, Bucket: "old", AccessKey: m.from.target.AccessKey, SecretKey: m.from.target.SecretKey}
	m.from.s3Call("PUT", "/old", "", 200, "")
	return m
}

// onRead has spoil see each answer to a GET of path.
func (m *move) onRead(path string, spoil func(*http.Response)) {
	m.tamper.Store(new(func(r *http.Response) {
		if r.Request.Method == http.MethodGet && r.Request.URL.Path == path && !r.Request.URL.Query().Has("tagging") {
			spoil(r)
		}
	}))
}

func (m *move) expectReads(path string, want int) {
	m.to.t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.reads[path] != want {
		m.to.t.Errorf("%s was read %d times, want %d", path, m.reads[path], want)
	}
}

// run imports everything, and checks the counts.
func (m *move) run(want string) adminapi.ImportProgress {
	m.to.t.Helper()
	p := must(m.to.admin.RunImport(m.to.t.Context(), "new", m.request, func(adminapi.ImportProgress) {}))
	got := fmt.Sprintf("copied %d, present %d, kept %d, deleted %d, failed %d", p.Copied, p.Present, p.Kept, p.Deleted, p.Failed)
	if got != want || p.Error != "" {
		m.to.t.Errorf("got %s, want %s: %+v", got, want, p)
	}
	return p
}

// s3Call is expect for a signed request. header alternates names and values.
func (r *rig) s3Call(method, path, body string, status int, part string, header ...string) string {
	r.t.Helper()
	request := r.request(method, "", path, body)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	return r.expect(r.sign(request), status, part)
}

func (r *rig) objectHead(path string) http.Header {
	request := r.request("HEAD", "", path, "")
	request.Header.Set("x-amz-checksum-mode", "ENABLED")
	request.Close = true
	response := must(http.DefaultTransport.RoundTrip(r.sign(request))) //nolint:bodyclose // it cannot see through must
	defer response.Body.Close()
	return response.Header
}

// putUnevenParts stores /old/large in three parts of different sizes, and returns it.
func (r *rig) putUnevenParts() string {
	const path = "/old/large"
	begun := r.s3Call("POST", path+"?uploads", "", 200, "", "x-amz-meta-kind", "large", "x-amz-tagging", "size=xl")
	id := regexp.MustCompile(`<UploadId>(\w+)`).FindStringSubmatch(begun)[1]
	var whole, list strings.Builder
	for i, size := range []int{5<<20 + 1, 5 << 20, 77} {
		part := make([]byte, size)
		rand.NewChaCha8([32]byte{byte(i)}).Read(part)
		whole.Write(part)
		r.s3Call("PUT", fmt.Sprintf("%s?partNumber=%d&uploadId=%s", path, i+1, id), string(part), 200, "")
		fmt.Fprintf(&list, "<Part><PartNumber>%d</PartNumber><ETag>%x</ETag></Part>", i+1, md5.Sum(part))
	}
	r.s3Call("POST", path+"?uploadId="+id, "<CompleteMultipartUpload>"+list.String()+"</CompleteMultipartUpload>", 200, "-3")
	return whole.String()
}
