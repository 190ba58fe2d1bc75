package ledgetest

import (
	"bytes"
	"crypto/sha256"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// PartBytes is S3's smallest size for a part that is not the last.
const PartBytes = 5 << 20

// Stream returns endless random bytes that depend only on the seed.
func Stream(seed string) io.Reader { return rand.NewChaCha8(sha256.Sum256([]byte(seed))) }

// Content returns the first bytes of a seed's stream.
func Content(seed string, size int) []byte {
	content := make([]byte, size)
	_, _ = Stream(seed).Read(content) // always fills it
	return content
}

// Bucket shortens the SDK's calls on one bucket. It stays valid across restarts.
type Bucket struct {
	Name   *string
	server *Server
}

// NewBucket creates a bucket.
func (s *Server) NewBucket(name string) Bucket {
	s.t.Helper()
	_, err := s.S3.CreateBucket(s.t.Context(), &s3.CreateBucketInput{Bucket: &name})
	Must(s.t, err)
	return s.Bucket(name)
}

// Bucket returns a bucket that exists.
func (s *Server) Bucket(name string) Bucket { return Bucket{Name: &name, server: s} }

// Put stores an object with one request.
func (b Bucket) Put(key string, content []byte) error { return b.PutWithMetadata(key, content, nil) }

// PutWithMetadata is Put with the user's own metadata.
func (b Bucket) PutWithMetadata(key string, content []byte, metadata map[string]string) error {
	_, err := b.server.S3.PutObject(b.server.t.Context(), &s3.PutObjectInput{
		Bucket: b.Name, Key: &key, Body: bytes.NewReader(content), Metadata: metadata,
	})
	return err
}

// PutInParts stores an object with a multipart upload.
func (b Bucket) PutInParts(key string, content []byte) error {
	ctx, client := b.server.t.Context(), b.server.S3
	upload, err := client.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{
		Bucket: b.Name, Key: &key, ChecksumAlgorithm: types.ChecksumAlgorithmCrc32,
	})
	if err != nil {
		return err
	}
	var parts []types.CompletedPart
	for piece := range slices.Chunk(content, PartBytes) {
		number := aws.Int32(int32(len(parts) + 1))
		part, err := client.UploadPart(ctx, &s3.UploadPartInput{
			Bucket: b.Name, Key: &key, UploadId: upload.UploadId, PartNumber: number, Body: bytes.NewReader(piece),
		})
		if err != nil {
			return err
		}
		parts = append(parts, types.CompletedPart{PartNumber: number, ETag: part.ETag, ChecksumCRC32: part.ChecksumCRC32})
	}
	_, err = client.CompleteMultipartUpload(ctx, &s3.CompleteMultipartUploadInput{
		Bucket: b.Name, Key: &key, UploadId: upload.UploadId, MultipartUpload: &types.CompletedMultipartUpload{Parts: parts},
	})
	return err
}

// Get returns an object's bytes, or as many as arrived before an error.
func (b Bucket) Get(key string) ([]byte, error) {
	object, err := b.server.S3.GetObject(b.server.t.Context(), &s3.GetObjectInput{Bucket: b.Name, Key: &key})
	if err != nil {
		return nil, err
	}
	defer object.Body.Close()
	return io.ReadAll(object.Body)
}

// Delete deletes an object.
func (b Bucket) Delete(key string) error {
	_, err := b.server.S3.DeleteObject(b.server.t.Context(), &s3.DeleteObjectInput{Bucket: b.Name, Key: &key})
	return err
}

// Sizes lists the bucket.
func (b Bucket) Sizes() map[string]int {
	t := b.server.t
	t.Helper()
	sizes := map[string]int{}
	for pages := s3.NewListObjectsV2Paginator(b.server.S3, &s3.ListObjectsV2Input{Bucket: b.Name}); pages.HasMorePages(); {
		page, err := pages.NextPage(t.Context())
		Must(t, err)
		for _, object := range page.Contents {
			sizes[*object.Key] = int(*object.Size)
		}
	}
	return sizes
}

// ExpectExactly checks that the bucket lists and holds these objects and no others.
func (b Bucket) ExpectExactly(objects map[string][]byte) {
	t := b.server.t
	t.Helper()
	sizes := b.Sizes()
	for key, want := range objects {
		if size, listed := sizes[key]; !listed || size != len(want) {
			t.Errorf("%q: listed is %t, with %d bytes; want %d", key, listed, size, len(want))
		}
		delete(sizes, key)
		if got, err := b.Get(key); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%q: read %d bytes that are not the %d stored (error: %v)", key, len(got), len(want), err)
		}
	}
	if len(sizes) > 0 {
		t.Errorf("also listed: %v", sizes)
	}
}
