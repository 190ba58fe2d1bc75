//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

const minioUser, minioPassword = "mover", "the-old-secret"

// minio is a real MinIO with the bucket "old", behind a proxy that counts reads and can hold them.
type minio struct {
	*s3.Client
	endpoint string // the proxy's

	mu    sync.Mutex
	holds func(*http.Request) bool // for as long as their client waits
	reads map[string]int           // of objects' bytes that were let through, by path
}

func startMinIO(t *testing.T) *minio {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	direct := &url.URL{Scheme: "http", Host: free.Addr().String()}
	must(t, free.Close())
	server := exec.CommandContext(t.Context(), "minio", "server", "--quiet", "--address", direct.Host, t.TempDir())
	server.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "MINIO_ROOT_USER=" + minioUser, "MINIO_ROOT_PASSWORD=" + minioPassword,
		"MINIO_UPDATE=off", "MINIO_CALLHOME_ENABLE=off", "MINIO_BROWSER=off", "MINIO_SITE_REGION=eu-north-9"}
	server.Stderr = t.Output()
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // it has been killed

	m := &minio{reads: map[string]int{}, Client: s3.New(s3.Options{
		BaseEndpoint: aws.String(direct.String()), UsePathStyle: true, Region: "eu-north-9", Retryer: aws.NopRetryer{},
		Credentials: credentials.NewStaticCredentialsProvider(minioUser, minioPassword, ""),
	})}
	ledgetest.Eventually(t, "MinIO to be ready", func() bool {
		_, err := m.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: aws.String("old")})
		return err == nil
	})

	proxy := httputil.NewSingleHostReverseProxy(direct)
	proxy.Transport = &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 64}
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if m.admit(r) {
			proxy.ServeHTTP(w, r)
		} else {
			<-r.Context().Done()
		}
	}))
	t.Cleanup(front.Close)
	m.endpoint = front.URL
	return m
}

func (m *minio) admit(r *http.Request) bool {
	if r.URL.Query().Get("x-id") != "GetObject" {
		return true
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.holds != nil && m.holds(r) {
		return false
	}
	m.reads[r.URL.Path]++
	return true
}

func (m *minio) hold(which func(*http.Request) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.holds = which
}

func (m *minio) readsOf(key string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.reads["/old/"+key]
}

func (m *minio) put(ctx context.Context, key string, content []byte, in s3.PutObjectInput) error {
	in.Bucket, in.Key, in.Body = aws.String("old"), &key, bytes.NewReader(content)
	_, err := m.PutObject(ctx, &in)
	return err
}

func (m *minio) putInParts(t *testing.T, key string, content []byte, algorithm types.ChecksumAlgorithm) {
	upload, err := m.CreateMultipartUpload(t.Context(), &s3.CreateMultipartUploadInput{
		Bucket: aws.String("old"), Key: &key, ChecksumAlgorithm: algorithm,
		Tagging: aws.String("size=large"), Metadata: map[string]string{"made": "in parts"},
	})
	must(t, err)
	var parts []types.CompletedPart
	for piece := range slices.Chunk(content, ledgetest.PartBytes) {
		number := aws.Int32(int32(len(parts) + 1))
		part, err := m.UploadPart(t.Context(), &s3.UploadPartInput{
			Bucket: upload.Bucket, Key: &key, UploadId: upload.UploadId, PartNumber: number, Body: bytes.NewReader(piece), ChecksumAlgorithm: algorithm,
		})
		must(t, err)
		parts = append(parts, types.CompletedPart{PartNumber: number, ETag: part.ETag, ChecksumCRC32: part.ChecksumCRC32})
	}
	_, err = m.CompleteMultipartUpload(t.Context(), &s3.CompleteMultipartUploadInput{
		Bucket: upload.Bucket, Key: &key, UploadId: upload.UploadId, MultipartUpload: &types.CompletedMultipartUpload{Parts: parts},
	})
	must(t, err)
}
