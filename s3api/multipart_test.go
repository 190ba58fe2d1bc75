package s3api_test

import (
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

const minPartBytes = 5 << 20

type upload struct {
	*bucket

	key, id   string
	algorithm types.ChecksumAlgorithm
}

func (b *bucket) startUpload(key string, algorithm types.ChecksumAlgorithm) upload {
	b.t.Helper()
	out, err := b.CreateMultipartUpload(b.t.Context(), &s3.CreateMultipartUploadInput{
		Bucket: &b.name, Key: &key, ChecksumAlgorithm: algorithm, ContentType: aws.String("text/plain"),
	})
	check(b.t, err)
	return upload{b, key, *out.UploadId, algorithm}
}

func (u upload) target() string { return "/" + u.key + "?uploadId=" + u.id }

func (u upload) part(number int32, body string) types.CompletedPart {
	u.t.Helper()
	out, err := u.UploadPart(u.t.Context(), &s3.UploadPartInput{
		Bucket: &u.name, Key: &u.key, UploadId: &u.id, PartNumber: &number,
		Body: strings.NewReader(body), ChecksumAlgorithm: u.algorithm,
	})
	check(u.t, err)
	return types.CompletedPart{PartNumber: &number, ETag: out.ETag, ChecksumCRC32: out.ChecksumCRC32, ChecksumCRC64NVME: out.ChecksumCRC64NVME}
}

func (u upload) complete(parts ...types.CompletedPart) (*s3.CompleteMultipartUploadOutput, error) {
	return u.CompleteMultipartUpload(u.t.Context(), &s3.CompleteMultipartUploadInput{
		Bucket: &u.name, Key: &u.key, UploadId: &u.id, MultipartUpload: &types.CompletedMultipartUpload{Parts: parts},
	})
}

func (u upload) completeWith(etag string, headers ...string) reply {
	u.t.Helper()
	return u.request("POST", u.target(), headers...).
		with("<CompleteMultipartUpload><Part><PartNumber>1</PartNumber><ETag>" + etag + "</ETag></Part></CompleteMultipartUpload>").do()
}

func digest(h hash.Hash, text string) string {
	h.Write([]byte(text))
	return string(h.Sum(nil))
}

func inBase64(digest string) string { return base64.StdEncoding.EncodeToString([]byte(digest)) }

func TestPartETagsMayBeQuotedEscapedOrBare(t *testing.T) {
	b := newBucket(t)
	want := fmt.Sprintf(`"%x-1"`, digest(md5.New(), digest(md5.New(), "hello")))
	for _, quote := range []string{`"`, "&#34;", ""} {
		u := b.startUpload("k", "")
		u.completeWith(quote + strings.Trim(*u.part(1, "hello").ETag, `"`) + quote).want(200)
		got := b.wantObject("k", "hello")
		equal(t, "ETag", *got.ETag, want)
		equal(t, "type", *got.ContentType, "text/plain")
	}
}

func TestRefusedCompletionLeavesTheUploadOpen(t *testing.T) {
	b := newBucket(t)
	u := b.startUpload("k", "")
	one, two := u.part(1, "1"), u.part(2, "2")
	for code, parts := range map[string][]types.CompletedPart{
		"InvalidPartOrder": {two, one},
		"EntityTooSmall":   {one, two},
		"InvalidPart":      {{PartNumber: one.PartNumber, ETag: two.ETag}},
		"MalformedXML":     {},
	} {
		_, err := u.complete(parts...)
		wantCode(t, err, code)
	}
	b.wantAbsent("k")
	for range 2 { // a client that missed the answer asks again
		_, err := u.complete(two)
		check(t, err)
		b.wantObject("k", "2")
	}
}

func TestMultipartChecksumIsOfTheWholeOrOfTheParts(t *testing.T) {
	b := newBucket(t)
	first, last := strings.Repeat("x", minPartBytes), "tail"

	u := b.startUpload("whole", types.ChecksumAlgorithmCrc64nvme)
	out, err := u.complete(u.part(1, first), u.part(2, last))
	check(t, err)
	equal(t, "type", out.ChecksumType, types.ChecksumTypeFullObject)
	equal(t, "CRC64NVME", *out.ChecksumCRC64NVME, inBase64(digest(crc64.New(crc64.MakeTable(0x9a6c9329ac4bc9b5)), first+last)))
	b.wantObject("whole", first+last)

	u = b.startUpload("composite", types.ChecksumAlgorithmCrc32)
	out, err = u.complete(u.part(1, first), u.part(2, last))
	check(t, err)
	crc := func(text string) string { return digest(crc32.NewIEEE(), text) }
	equal(t, "type", out.ChecksumType, types.ChecksumTypeComposite)
	equal(t, "CRC32", *out.ChecksumCRC32, inBase64(crc(crc(first)+crc(last)))+"-2")
}

func TestCompletionChecksWhatTheClientExpects(t *testing.T) {
	b := newBucket(t)
	etag := *b.put("k", digits).ETag
	u := b.startUpload("k", types.ChecksumAlgorithmCrc64nvme)
	b.request("PUT", u.target()+"&partNumber=1", "X-Amz-Checksum-Crc32: NhCmhg==").with("hello").do().wantError(400, "InvalidRequest")
	part := b.request("PUT", u.target()+"&partNumber=1").with("hello").do().want(200).header.Get("ETag")

	u.completeWith(part, "X-Amz-Checksum-Crc64nvme: AAAAAAAAAAA=").wantError(400, "BadDigest")
	u.completeWith(part, "X-Amz-Checksum-Crc32: NhCmhg==").wantError(400, "InvalidRequest")
	u.completeWith(part, "X-Amz-Mp-Object-Size: 6").wantError(400, "InvalidRequest")
	u.completeWith(part, "If-None-Match: *").wantError(412, "PreconditionFailed")
	b.wantObject("k", digits)
	u.completeWith(part, "X-Amz-Checksum-Crc64nvme: M3eFcAZSQlc=", "X-Amz-Mp-Object-Size: 5", "If-Match: "+etag).want(200)
	b.wantObject("k", "hello")

	b.request("POST", "/k?uploads", "X-Amz-Checksum-Algorithm: SHA256", "X-Amz-Checksum-Type: FULL_OBJECT").do().
		wantError(400, "InvalidRequest")
}

func TestPartIsCopiedFromARange(t *testing.T) {
	b := newBucket(t)
	b.put("source", digits)
	u := b.startUpload("k", "")
	copyPart := func(span string) (*s3.UploadPartCopyOutput, error) {
		return b.UploadPartCopy(t.Context(), &s3.UploadPartCopyInput{
			Bucket: &b.name, Key: &u.key, UploadId: &u.id, PartNumber: aws.Int32(1),
			CopySource: aws.String(b.name + "/source"), CopySourceRange: &span,
		})
	}
	_, err := copyPart("bytes=2-10")
	wantCode(t, err, "InvalidRange")
	_, err = copyPart("bytes=2-")
	wantCode(t, err, "InvalidArgument")
	out, err := copyPart("bytes=2-5")
	check(t, err)
	u.completeWith(*out.CopyPartResult.ETag).want(200)
	b.wantObject("k", "2345")
}

func TestPartsAndUploadsAreListedInPagesUntilAborted(t *testing.T) {
	b := newBucket(t)
	u, _, _ := b.startUpload("a", ""), b.startUpload("a", ""), b.startUpload("b", "")
	for _, number := range []int32{10000, 1, 7} {
		u.part(number, "hello")
	}
	b.request("PUT", u.target()+"&partNumber=10001").do().wantError(400, "InvalidArgument")

	var listed []any
	parts := s3.NewListPartsPaginator(b, &s3.ListPartsInput{Bucket: &b.name, Key: &u.key, UploadId: &u.id, MaxParts: aws.Int32(2)})
	for parts.HasMorePages() && len(listed) < 10 {
		page, err := parts.NextPage(t.Context())
		check(t, err)
		for _, part := range page.Parts {
			listed = append(listed, *part.PartNumber)
		}
	}
	uploads := s3.NewListMultipartUploadsPaginator(b, &s3.ListMultipartUploadsInput{Bucket: &b.name, MaxUploads: aws.Int32(1)})
	for uploads.HasMorePages() && len(listed) < 10 {
		page, err := uploads.NextPage(t.Context())
		check(t, err)
		for _, open := range page.Uploads {
			listed = append(listed, *open.Key)
		}
	}
	equal(t, "parts, then uploads", fmt.Sprint(listed), "[1 7 10000 a a b]")

	b.request("DELETE", u.target()).do().want(204)
	for _, method := range []string{"GET", "DELETE"} {
		b.request(method, u.target()).do().wantError(404, "NoSuchUpload")
		b.request(method, "/a?uploadId=").do().wantError(404, "NoSuchUpload")
	}
}
