package s3api_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/gateway"
	"github.com/ledgestore/ledge/internal/adminapi"
)

const (
	accessKey = "TESTACCESSKEY"
	secretKey = "test-secret-key"
	digits    = "0123456789"
)

// The tests share one real server, and each has a bucket of its own.
var (
	serverAddress string
	admin         *adminapi.Client
	bucketsMade   atomic.Int64
)

func TestMain(m *testing.M) {
	functions.RunnerMain()
	if err := runWithServer(m); err != nil {
		log.Fatal(err)
	}
}

func runWithServer(m *testing.M) error {
	dir, err := os.MkdirTemp("", "s3api")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	server, err := gateway.Start(context.Background(), gateway.Config{
		DataDir: dir,
		Listen:  "127.0.0.1:0", AdminListen: "127.0.0.1:0", Domain: "localhost",
		AccessKey: accessKey, SecretKey: secretKey,
		Log: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})),
	})
	if err != nil {
		return err
	}
	serverAddress = "127.0.0.1" + server.Info.Endpoint[strings.LastIndexByte(server.Info.Endpoint, ':'):]
	admin = adminapi.NewClient(adminapi.Target{AdminURL: server.Info.AdminURL, AccessKey: accessKey, SecretKey: secretKey})
	m.Run()
	return server.Shutdown(context.Background())
}

// bucket is a test's bucket, and the SDK's client for it.
type bucket struct {
	*s3.Client

	t    *testing.T
	name string
}

func newBucket(t *testing.T) *bucket {
	t.Helper()
	t.Parallel()
	transport := &http.Transport{DisableCompression: true}
	t.Cleanup(transport.CloseIdleConnections)
	b := &bucket{t: t, name: fmt.Sprintf("bucket-%d", bucketsMade.Add(1)), Client: s3.New(s3.Options{
		BaseEndpoint: aws.String("http://" + serverAddress), UsePathStyle: true, Region: "us-east-1",
		Credentials: credentials.NewStaticCredentialsProvider(accessKey, secretKey, ""),
		HTTPClient:  &http.Client{Transport: transport}, Retryer: aws.NopRetryer{},
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenSupported,
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenSupported,
	})}
	_, err := b.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &b.name})
	check(t, err)
	return b
}

func (b *bucket) put(key, body string) *s3.PutObjectOutput {
	b.t.Helper()
	out, err := b.PutObject(b.t.Context(), &s3.PutObjectInput{Bucket: &b.name, Key: &key, Body: strings.NewReader(body)})
	check(b.t, err)
	return out
}

// fill stores each key, with the key itself as its content.
func (b *bucket) fill(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		b.put(key, key)
	}
}

func (b *bucket) wantObject(key, want string) *s3.GetObjectOutput {
	b.t.Helper()
	out, err := b.GetObject(b.t.Context(), &s3.GetObjectInput{Bucket: &b.name, Key: &key})
	check(b.t, err)
	defer out.Body.Close()
	got, err := io.ReadAll(out.Body)
	check(b.t, err)
	if string(got) != want {
		b.t.Errorf("%q holds %d bytes, %.40q; want %d, %.40q", key, len(got), got, len(want), want)
	}
	return out
}

func (b *bucket) wantAbsent(key string) {
	b.t.Helper()
	_, err := b.GetObject(b.t.Context(), &s3.GetObjectInput{Bucket: &b.name, Key: &key})
	wantCode(b.t, err, "NoSuchKey")
}

func (b *bucket) wantKeys(want ...string) {
	b.t.Helper()
	out, err := b.ListObjectsV2(b.t.Context(), &s3.ListObjectsV2Input{Bucket: &b.name})
	check(b.t, err)
	var got []string
	for _, o := range out.Contents {
		got = append(got, *o.Key)
	}
	equal(b.t, "keys", fmt.Sprintf("%q", got), fmt.Sprintf("%q", want))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantCode(t *testing.T, err error, code string) {
	t.Helper()
	if api, ok := errors.AsType[smithy.APIError](err); !ok || api.ErrorCode() != code {
		t.Errorf("got error %v, want %s", err, code)
	}
}
