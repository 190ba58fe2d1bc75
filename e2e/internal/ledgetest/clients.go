package ledgetest

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// connect makes clients from what `ledge env` exports to a shell, and reports
// whether the server was there to ask.
func (s *Server) connect() bool {
	s.t.Helper()
	const script = `exports=$("$0" env); eval "$exports"; echo "$AWS_ENDPOINT_URL $AWS_ACCESS_KEY_ID $AWS_SECRET_ACCESS_KEY"`
	output, err := s.output(exec.CommandContext(s.t.Context(), "sh", "-ec", script, Binary()))
	if err != nil {
		return false
	}
	exports := strings.Fields(output)
	if len(exports) != 3 {
		s.t.Fatalf("ledge env exported %q, want an address and a key", exports)
	}
	s.URL, err = url.Parse(exports[0])
	Must(s.t, err)

	s.HTTP = s.newHTTPClient()
	s.S3 = s3.New(s3.Options{
		BaseEndpoint: aws.String(s.URL.String()),
		Region:       "us-east-1",
		Credentials:  credentials.NewStaticCredentialsProvider(exports[1], exports[2], ""),
		UsePathStyle: true,
		HTTPClient:   s.HTTP,
		Retryer:      aws.NopRetryer{}, // a retry would hide a failure

		// The defaults of a client made from the shared configuration.
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenSupported,
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenSupported,
	})
	return true
}

func (s *Server) newHTTPClient() *http.Client {
	address := net.JoinHostPort(s.host, s.URL.Port())
	transport := &http.Transport{
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, address)
		},
		TLSClientConfig:       &tls.Config{RootCAs: s.roots, MinVersion: tls.VersionTLS12},
		ExpectContinueTimeout: patience,
		MaxIdleConnsPerHost:   16,
		DisableCompression:    true,
	}
	s.t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{
		Transport:     transport,
		Timeout:       patience,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// At returns the URL of a path on one of the server's host names.
func (s *Server) At(host, path string) string {
	return s.URL.Scheme + "://" + net.JoinHostPort(host, s.URL.Port()) + path
}

// Health returns the status of /healthz, on a server for "http".
func (s *Server) Health() int {
	s.t.Helper()
	recorded, err := os.ReadFile(filepath.Join(s.Data(), "server.json"))
	Must(s.t, err)
	var server struct {
		AdminURL string `json:"admin_url"`
	}
	Must(s.t, json.Unmarshal(recorded, &server))
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: patience}
	response, err := client.Get(server.AdminURL + "/healthz")
	Must(s.t, err)
	defer response.Body.Close()
	return response.StatusCode
}

// Reply is a whole HTTP response.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Fetch sends an unsigned request. header alternates names and values.
func (s *Server) Fetch(method, url, body string, header ...string) Reply {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, url, strings.NewReader(body))
	Must(s.t, err)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := s.HTTP.Do(request)
	Must(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	Must(s.t, err)
	return Reply{Status: response.StatusCode, Header: response.Header, Body: string(text)}
}

// Expect sends a GET, which must be answered with this status and a body that holds text.
func (s *Server) Expect(url string, status int, text string, header ...string) Reply {
	s.t.Helper()
	reply := s.Fetch(http.MethodGet, url, "", header...)
	if reply.Status != status || !strings.Contains(reply.Body, text) {
		s.t.Errorf("GET %s: got %d %.300q, want %d with %.300q", url, reply.Status, reply.Body, status, text)
	}
	return reply
}
