package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// fill stores objects on both sides of the sizes at which a store changes its
// method, and returns them.
func fill(t *testing.T, b ledgetest.Bucket, prefix string) map[string][]byte {
	t.Helper()
	objects := map[string][]byte{}
	for _, size := range []int{0, 1, 4095, 4096, 4097, 64<<10 + 1, 300_000, 1<<20 - 1, 1 << 20, 4<<20 + 1} {
		key := fmt.Sprintf("%s/%d", prefix, size)
		objects[key] = ledgetest.Content(key, size)
		must(t, b.Put(key, objects[key]))
	}
	key := prefix + "/parts"
	objects[key] = ledgetest.Content(key, ledgetest.PartBytes+12_345)
	must(t, b.PutInParts(key, objects[key]))
	return objects
}

func TestObjectsComeBackAsStored(t *testing.T) {
	ledgetest.EachScheme(t, func(t *testing.T, s *ledgetest.Server) {
		b := s.NewBucket("files")
		objects := fill(t, b, "sizes")
		for _, key := range []string{"a+b c", "100%25", "a//b", "x/../y", "dir/", "q?a=1&b#c", "日本語/é", "<a>'\""} {
			objects[key] = []byte(key)
			must(t, b.Put(key, objects[key]))
		}

		// A copy outlives its source.
		_, err := s.S3.CopyObject(t.Context(), &s3.CopyObjectInput{Bucket: b.Name, Key: aws.String("copy"), CopySource: aws.String("files/sizes/parts")})
		must(t, err)
		must(t, b.Delete("sizes/parts"))
		objects["copy"] = objects["sizes/parts"]
		delete(objects, "sizes/parts")

		b.ExpectExactly(objects)
		s.Stop()
		s.Start()
		b.ExpectExactly(objects)
	})
}

func TestVirtualHostStyle(t *testing.T) {
	ledgetest.EachScheme(t, func(t *testing.T, s *ledgetest.Server) {
		byPath := s.S3
		s.S3 = s3.New(byPath.Options(), func(o *s3.Options) {
			o.BaseEndpoint, o.UsePathStyle = aws.String(s.At("localhost", "")), false
		})
		b := s.NewBucket("photos")
		objects := map[string][]byte{"photos/cat.jpg": []byte("cat")} // not to be mistaken for a bucket's name
		must(t, b.Put("photos/cat.jpg", objects["photos/cat.jpg"]))
		b.ExpectExactly(objects)

		s.S3 = byPath
		b.ExpectExactly(objects)
		s.Run("bucket", "public", "photos")
		s.Expect(s.At("photos.localhost", "/photos/cat.jpg"), http.StatusOK, "cat")
	})
}

func TestPresignedURLsGrantOneRequest(t *testing.T) {
	ledgetest.EachScheme(t, func(t *testing.T, s *ledgetest.Server) {
		b, key, signer := s.NewBucket("files"), "a b+c.txt", s3.NewPresignClient(s.S3)
		put, err := signer.PresignPutObject(t.Context(), &s3.PutObjectInput{Bucket: b.Name, Key: &key})
		must(t, err)
		get, err := signer.PresignGetObject(t.Context(), &s3.GetObjectInput{Bucket: b.Name, Key: &key})
		must(t, err)

		if reply := s.Fetch(http.MethodPut, put.URL, "hello"); reply.Status != http.StatusOK {
			t.Fatalf("presigned PUT: %+v", reply)
		}
		s.Expect(get.URL, http.StatusOK, "hello")

		s.Expect(strings.Replace(get.URL, ".txt", ".doc", 1), http.StatusForbidden, "SignatureDoesNotMatch")
		if reply := s.Fetch(http.MethodPut, get.URL, "other"); reply.Status != http.StatusForbidden {
			t.Errorf("PUT to a URL signed for GET: %+v", reply)
		}
		b.ExpectExactly(map[string][]byte{key: []byte("hello")})
	})
}
