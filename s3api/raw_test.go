package s3api_test

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// request is sent byte for byte as written, and signed by the SDK's signer.
type request struct {
	t              *testing.T
	method, target string
	host           string
	header         http.Header
	body           string

	region, access, secret string
	at                     time.Time
}

// request starts a request for what follows the bucket in the target. Headers
// are given as "Name: value".
func (b *bucket) request(method, rest string, headers ...string) *request {
	r := &request{
		t: b.t, method: method, target: "/" + b.name + rest, host: serverAddress, header: http.Header{},
		region: "us-east-1", access: accessKey, secret: secretKey, at: time.Now().UTC(),
	}
	for _, line := range headers {
		name, value, _ := strings.Cut(line, ": ")
		r.header.Add(name, value)
	}
	return r
}

func (r *request) with(body string) *request {
	r.body = body
	return r
}

// sign covers the body's hash, unless the request names another payload mode.
func (r *request) sign() *request {
	r.t.Helper()
	hash := cmp.Or(r.header.Get("X-Amz-Content-Sha256"), fmt.Sprintf("%x", sha256.Sum256([]byte(r.body))))
	r.header.Set("X-Amz-Content-Sha256", hash)
	target, err := url.Parse("http://" + r.host + r.target)
	check(r.t, err)
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
	key := aws.Credentials{AccessKeyID: r.access, SecretAccessKey: r.secret}
	check(r.t, signer.SignHTTP(r.t.Context(), key, r.httpRequest(target), hash, "s3", r.region, r.at))
	return r
}

func (r *request) httpRequest(target *url.URL) *http.Request {
	return &http.Request{Method: r.method, URL: target, Host: r.host, Header: r.header}
}

func (r *request) head() string {
	var head strings.Builder
	fmt.Fprintf(&head, "%s %s HTTP/1.1\r\nHost: %s\r\n", r.method, r.target, r.host)
	if r.header.Get("Transfer-Encoding") == "" && r.header.Get("Content-Length") == "" {
		fmt.Fprintf(&head, "Content-Length: %d\r\n", len(r.body))
	}
	check(r.t, r.header.Write(&head))
	return head.String() + "\r\n"
}

// do signs and sends.
func (r *request) do() reply {
	r.t.Helper()
	return r.sign().send()
}

func (r *request) send() reply {
	r.t.Helper()
	c := dial(r.t)
	defer c.Close()
	c.write(r.head() + r.body)
	return c.read(r)
}

type conn struct {
	*net.TCPConn

	t      *testing.T
	seen   strings.Builder
	reader *bufio.Reader
}

func dial(t *testing.T) *conn {
	t.Helper()
	socket, err := new(net.Dialer).DialContext(t.Context(), "tcp", serverAddress)
	check(t, err)
	check(t, socket.SetDeadline(time.Now().Add(time.Minute)))
	c := &conn{TCPConn: socket.(*net.TCPConn), t: t}
	c.reader = bufio.NewReader(io.TeeReader(socket, &c.seen))
	return c
}

func (c *conn) write(text string) {
	c.t.Helper()
	_, err := io.WriteString(c, text)
	check(c.t, err)
}

func (c *conn) read(r *request) reply {
	c.t.Helper()
	response, err := http.ReadResponse(c.reader, &http.Request{Method: r.method})
	check(c.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(c.t, err)
	return reply{c.t, r.method + " " + r.target, response.StatusCode, response.Header, string(body), c.seen.String()}
}

type reply struct {
	t      *testing.T
	to     string
	status int
	header http.Header
	body   string
	wire   string // all that the connection has received
}

// want checks the status, and that the body holds each fragment.
func (r reply) want(status int, fragments ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Errorf("%.100s: status %d, want %d: %.600s", r.to, r.status, status, r.body)
	}
	for _, fragment := range fragments {
		if !strings.Contains(r.body, fragment) {
			r.t.Errorf("%.100s: no %q in %.900s", r.to, fragment, r.body)
		}
	}
	return r
}

func (r reply) wantError(status int, code string) reply {
	r.t.Helper()
	return r.want(status, "<Code>"+code+"</Code>")
}

func (r reply) wantHeader(name, want string) reply {
	r.t.Helper()
	equal(r.t, r.to+": "+name, r.header.Get(name), want)
	return r
}
