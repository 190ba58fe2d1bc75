package formattest

import (
	"context"
	"errors"
	"io"
	"net/http"
	"testing"

	"github.com/ledgestore/ledge/gateway"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/s3client"
)

// server is a whole ledge, and its clients.
type server struct {
	*gateway.Server
	t     *testing.T
	admin *adminapi.Client
}

func serve(t *testing.T, config gateway.Config) *server {
	config.MasterKey = masterKey
	started, err := gateway.Start(context.WithoutCancel(t.Context()), config)
	check(t, err)
	target := adminapi.Target{AdminURL: started.Info.AdminURL, AccessKey: accessKey, SecretKey: secretKey}
	s := &server{Server: started, t: t, admin: adminapi.NewClient(target)}
	t.Cleanup(s.stop)
	return s
}

func (s *server) stop() { check(s.t, s.Shutdown(context.WithoutCancel(s.t.Context()))) }

func (s *server) bucket(name string) *s3client.Bucket {
	b, err := s3client.Open(s3client.Location{Endpoint: s.Info.Endpoint, Region: "auto", Bucket: name, AccessKey: accessKey, SecretKey: secretKey})
	check(s.t, err)
	s.t.Cleanup(b.Close)
	return b
}

func (s *server) wantObject(bucket, key, want string) {
	got, err := s.bucket(bucket).Get(s.t.Context(), key, 1<<20)
	check(s.t, err)
	same(s.t, bucket+"/"+key, string(got), want)
}

// visit returns the body of a page, or its status if that is not 200.
func (s *server) visit(host, path string) string {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.Info.Endpoint+path, nil)
	check(s.t, err)
	request.Host, request.Close = host, true
	response, err := http.DefaultClient.Do(request)
	check(s.t, err)
	text, err := io.ReadAll(response.Body)
	check(s.t, errors.Join(err, response.Body.Close()))
	if response.StatusCode != http.StatusOK {
		return response.Status
	}
	return string(text)
}
