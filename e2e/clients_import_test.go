//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

const oddKey = "odd/a b+c%20&日本?.txt"

func TestClientImportFromMinIO(t *testing.T) {
	t.Parallel()
	m := startMinIO(t)
	objects := fillMinIO(t, m)
	t.Run("killed half way", func(t *testing.T) { killAndResumeImport(t, m, objects) })
	t.Run("on demand", func(t *testing.T) { importOnDemand(t, m, objects) })
}

// fillMinIO stores more than a page of keys.
func fillMinIO(t *testing.T, m *minio) map[string][]byte {
	objects := map[string][]byte{}
	var group errgroup.Group
	group.SetLimit(16)
	for i := range 1010 {
		key := fmt.Sprintf("%c/%04d", "az"[i%2], i)
		content := ledgetest.Content(key, i)
		objects[key] = content
		group.Go(func() error { return m.put(t.Context(), key, content, s3.PutObjectInput{}) })
	}
	must(t, group.Wait())
	objects[oddKey], objects["odd/folder/"] = []byte("not really gzip"), nil
	must(t, m.put(t.Context(), "odd/folder/", nil, s3.PutObjectInput{}))
	must(t, m.put(t.Context(), oddKey, objects[oddKey], s3.PutObjectInput{
		ContentType: aws.String("text/x-odd"), ContentEncoding: aws.String("gzip"), CacheControl: aws.String("max-age=5"),
		Metadata: map[string]string{"colour": "sea green"}, Tagging: aws.String("a=1&b=x%20y"), ChecksumAlgorithm: types.ChecksumAlgorithmSha256,
	}))
	for key, algorithm := range map[string]types.ChecksumAlgorithm{"large": "", "odd/summed": types.ChecksumAlgorithmCrc32} {
		objects[key] = ledgetest.Content(key, 2*ledgetest.PartBytes+77)
		m.putInParts(t, key, objects[key], algorithm)
	}
	return objects
}

// newMover returns a server whose user has MinIO in the AWS profile "old".
func newMover(t *testing.T, m *minio) *ledgetest.Server {
	s := ledgetest.New(t, "http")
	dir := filepath.Join(filepath.Dir(s.Data()), ".aws")
	must(t, os.Mkdir(dir, 0o700))
	profile := "[profile old]\nendpoint_url = %s\naws_access_key_id = %s\naws_secret_access_key = %s\n"
	must(t, os.WriteFile(filepath.Join(dir, "config"), fmt.Appendf(nil, profile, m.endpoint, minioUser, minioPassword), 0o600))
	return s
}

func killAndResumeImport(t *testing.T, m *minio, objects map[string][]byte) {
	s := newMover(t, m)
	b := s.NewBucket("old")
	command := []string{"import", "s3://old", "--endpoint", m.endpoint, "--profile", "old"}
	lastPart := fmt.Sprintf("bytes=%d-", 2*ledgetest.PartBytes)
	m.hold(func(r *http.Request) bool {
		return r.URL.Path > "/old/large" || strings.HasPrefix(r.Header.Get("Range"), lastPart)
	})
	ended := make(chan error, 1)
	go func() {
		_, err := s.Try(command...)
		ended <- err
	}()
	ledgetest.Eventually(t, "half of the import", func() bool {
		if len(ended) > 0 {
			t.Fatalf("the import ended early: %v", <-ended)
		}
		return m.readsOf("large") == 2 && len(b.Sizes()) == 506 && partsOfLarge(t, s) == 2 // all of a/, and the empty object
	})
	s.Kill()
	expectMentions(t, fmt.Sprint(<-ended), "run it again to resume")

	m.hold(nil)
	s.Start()
	if output := s.Run(command...); strings.Contains(output, "size alone") || !strings.Contains(output, "already here") {
		t.Errorf("the second run said:\n%s", output)
	}
	b.ExpectExactly(objects)
	for key, content := range objects {
		if want := (len(content) + ledgetest.PartBytes - 1) / ledgetest.PartBytes; m.readsOf(key) != want {
			t.Errorf("%q was read from the source %d times, want %d", key, m.readsOf(key), want)
		}
	}
	for _, key := range []string{oddKey, "odd/summed", "odd/folder/", "large", "a/0000", "z/1009"} {
		same(t, key, describeObject(t, s.S3, key), describeObject(t, m.Client, key))
	}
	same(t, "parts left behind", partsOfLarge(t, s), 0)
	expectMentions(t, s.Run(command...), "Copied 0 objects", fmt.Sprint(len(objects)))
}

func partsOfLarge(t *testing.T, s *ledgetest.Server) int {
	open, err := s.S3.ListMultipartUploads(t.Context(), &s3.ListMultipartUploadsInput{Bucket: aws.String("old"), Prefix: aws.String("large")})
	must(t, err)
	if len(open.Uploads) == 0 {
		return 0
	}
	parts, err := s.S3.ListParts(t.Context(), &s3.ListPartsInput{Bucket: open.Bucket, Key: open.Uploads[0].Key, UploadId: open.Uploads[0].UploadId})
	must(t, err)
	return len(parts.Parts)
}

// describeObject returns all that a copy must share with its source, but the bytes.
func describeObject(t *testing.T, client *s3.Client, key string) string {
	head, err := client.HeadObject(t.Context(), &s3.HeadObjectInput{Bucket: aws.String("old"), Key: &key, ChecksumMode: types.ChecksumModeEnabled})
	must(t, err)
	tagging, err := client.GetObjectTagging(t.Context(), &s3.GetObjectTaggingInput{Bucket: aws.String("old"), Key: &key})
	must(t, err)
	tags := map[string]string{}
	for _, tag := range tagging.TagSet {
		tags[*tag.Key] = *tag.Value
	}
	text, err := json.Marshal([]any{head.ETag, head.ContentLength, head.ContentType, head.ContentEncoding, head.CacheControl,
		head.Metadata, head.ChecksumCRC32, head.ChecksumSHA256, tags})
	must(t, err)
	return string(text)
}

func importOnDemand(t *testing.T, m *minio, source map[string][]byte) {
	s := newMover(t, m)
	run := func(flags string) string {
		return s.Shell(t.TempDir(), fmt.Sprintf(`eval "$('%[1]s' env)"
			LEDGE_SOURCE_ACCESS_KEY=%s LEDGE_SOURCE_SECRET_KEY=%s '%[1]s' import s3://old/odd/ new --endpoint %[4]s %s`,
			ledgetest.Binary(), minioUser, minioPassword, m.endpoint, flags))
	}
	run("--on-demand")
	expectMentions(t, s.Run("import", "list"), "new", "s3://old/odd/ at "+m.endpoint)
	b, before := s.Bucket("new"), m.readsOf(oddKey)
	for range 2 {
		got, err := b.Get(oddKey)
		must(t, err)
		same(t, "the object", string(got), string(source[oddKey]))
	}
	for _, key := range []string{"odd/missing", "large"} {
		_, err := b.Get(key)
		expectStatus(t, err, http.StatusNotFound)
	}
	must(t, b.Delete("odd/summed"))
	must(t, b.Put("odd/folder/", []byte("mine")))

	s.Kill()
	s.Start()
	_, err := b.Get("odd/summed")
	expectStatus(t, err, http.StatusNotFound)
	expectMentions(t, run(""), "Copied 0 objects", "written here", "deleted here")
	s.Run("import", "stop", "new")
	b.ExpectExactly(map[string][]byte{oddKey: source[oddKey], "odd/folder/": []byte("mine")})
	same(t, "reads of the source", m.readsOf(oddKey), before+1)
}
