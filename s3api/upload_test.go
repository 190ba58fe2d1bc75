package s3api_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

func TestWrongDigestIsRefusedAndTheOldObjectStays(t *testing.T) {
	b := newBucket(t)
	b.put("k", digits)
	for header, code := range map[string]string{
		"Content-MD5: XUFAKrxLKna5cZ2REBfFkg==":                               "BadDigest",
		"Content-MD5: short":                                                  "InvalidDigest",
		"X-Amz-Checksum-Crc32: NhCmhg==":                                      "BadDigest",
		"X-Amz-Checksum-Crc32: bad":                                           "BadDigest",
		"X-Amz-Checksum-Crc32c: mnG7TA==":                                     "BadDigest",
		"X-Amz-Checksum-Crc64nvme: M3eFcAZSQlc=":                              "BadDigest",
		"X-Amz-Checksum-Sha1: qvTGHdzF6KLavt4PO0gs2a6pQ00=":                   "BadDigest",
		"X-Amz-Checksum-Sha256: LPJNul+wow4m6DsqxbninhsWHlwfp0JecwQzYpOLmCQ=": "BadDigest",
		"X-Amz-Content-Sha256: " + hexSHA256("hello"):                         "XAmzContentSHA256Mismatch",
		"X-Amz-Content-Sha256: nonsense":                                      "InvalidArgument",
	} {
		b.request("PUT", "/k", header).with("other").do().wantError(400, code)
	}
	b.request("PUT", "/k").inChunks(unsignedTrailer, helloTrailer, "other").send().wantError(400, "BadDigest")
	b.request("PUT", "/k").inChunks(unsignedTrailer, helloTrailer).send().wantError(400, "BadDigest")
	b.request("PUT", "/k", "X-Amz-Checksum-Crc32: NhCmhg==", "X-Amz-Checksum-Crc32c: mnG7TA==").with("hello").do().
		wantError(400, "InvalidRequest")
	b.wantObject("k", digits)
}

func TestEveryChecksumIsStoredAndReturned(t *testing.T) {
	b := newBucket(t)
	for algorithm, sum := range map[types.ChecksumAlgorithm]string{
		"CRC32": "NhCmhg==", "CRC32C": "mnG7TA==", "CRC64NVME": "M3eFcAZSQlc=",
		"SHA1": "qvTGHdzF6KLavt4PO0gs2a6pQ00=", "SHA256": "LPJNul+wow4m6DsqxbninhsWHlwfp0JecwQzYpOLmCQ=",
	} {
		out, err := b.PutObject(t.Context(), &s3.PutObjectInput{
			Bucket: &b.name, Key: aws.String("k"), Body: strings.NewReader("hello"),
			ChecksumAlgorithm: algorithm, ContentMD5: aws.String("XUFAKrxLKna5cZ2REBfFkg=="),
		})
		check(t, err)
		equal(t, "ETag", *out.ETag, `"5d41402abc4b2a76b9719d911017c592"`)
		header := "x-amz-checksum-" + string(algorithm)
		b.request("HEAD", "/k", "X-Amz-Checksum-Mode: ENABLED").do().wantHeader(header, sum)
		b.request("HEAD", "/k").do().wantHeader(header, "")
		b.wantObject("k", "hello")
	}
}

// payloadModes returns a signed upload of "hello" in each way of sending one.
func payloadModes(b *bucket, rest string) []*request {
	put := func(headers ...string) *request { return b.request("PUT", rest, headers...) }
	const unsigned = "X-Amz-Content-Sha256: UNSIGNED-PAYLOAD"
	return []*request{
		put().with("hello").sign(),
		put(unsigned).with("hello").sign(),
		put(unsigned).with("hello").sign().withoutLength(),
		put().inChunks(unsignedTrailer, helloTrailer, "hel", "lo"),
		put().inChunks(unsignedTrailer, helloTrailer, "hel", "lo").withoutLength(),
		put().inChunks(signedChunks, "", "hel", "lo"),
		put().inChunks(signedTrailer, helloTrailer, "hel", "lo"),
	}
}

// sendCut closes the connection after n bytes of the body, and waits until the
// server has finished with it.
func (r *request) sendCut(n int) {
	r.t.Helper()
	c := dial(r.t)
	defer c.Close()
	c.write(r.head() + r.body[:n])
	check(r.t, c.CloseWrite())
	if answer, _ := io.ReadAll(c.reader); strings.HasPrefix(string(answer), "HTTP/1.1 200") {
		r.t.Errorf("%q was accepted as the whole of %q", r.body[:n], r.body)
	}
}

func TestUploadCutOffAtAnyByteStoresNothingInAnyPayloadMode(t *testing.T) {
	b := newBucket(t)
	b.put("k", digits)
	u := b.startUpload("parts", "")
	for _, rest := range []string{"/k", "/new", u.target() + "&partNumber=1"} {
		for _, r := range payloadModes(b, rest) {
			for n := range len(r.body) {
				r.sendCut(n)
			}
		}
	}
	b.wantObject("k", digits)
	b.wantKeys("k")
	equal(t, "parts", strings.Count(b.request("GET", u.target()).do().want(200).body, "<Part>"), 0)

	for i := range payloadModes(b, "") {
		key := fmt.Sprint("whole", i)
		payloadModes(b, "/"+key)[i].send().want(200)
		b.wantObject(key, "hello")
	}
}

func TestLargeUploadCutOffHalfWayStoresNothing(t *testing.T) {
	b := newBucket(t)
	r := b.request("PUT", "/k", "X-Amz-Content-Sha256: UNSIGNED-PAYLOAD").with(strings.Repeat("x", 6<<20)).sign()
	r.sendCut(3 << 20)
	b.wantAbsent("k")
}

func TestChunksThatStopEarlyInACompleteRequestStoreNothing(t *testing.T) {
	b := newBucket(t)
	for mode, trailer := range map[string]string{unsignedTrailer: helloTrailer, signedChunks: "", signedTrailer: helloTrailer} {
		r := b.request("PUT", "/k").inChunks(mode, trailer, "hel", "lo")
		whole := r.body
		for n := range len(whole) {
			r.with(whole[:n]).send().wantError(400, "IncompleteBody")
		}
	}
	b.wantKeys()
}

func TestEmptyUploadGetsContinueAndKeepsItsConnection(t *testing.T) {
	b := newBucket(t)
	c := dial(t)
	defer c.Close()
	for _, body := range []string{"", "second"} {
		r := b.request("PUT", "/k", "Expect: 100-continue").with(body).sign()
		c.write(r.head())
		c.read(r).want(100)
		c.write(body)
		c.read(r).want(200)
		b.wantObject("k", body)
	}
}

func TestUploadThatCannotSucceedIsRefusedBeforeItsBody(t *testing.T) {
	b := newBucket(t)
	refusal := func(r *request, dropLine string) reply {
		c := dial(t)
		defer c.Close()
		c.write(strings.Replace(r.head(), dropLine, "", 1))
		return c.read(r)
	}
	const expect = "Expect: 100-continue"
	refusal(b.request("PUT", "/k", expect).with("hello"), "").wantError(403, "AccessDenied")
	refusal(b.request("PUT", "-missing/k", expect).with("hello").sign(), "").wantError(404, "NoSuchBucket")
	refusal(b.request("PUT", "/k", expect, "Content-Length: 5368709121").sign(), "").wantError(400, "EntityTooLarge")
	refusal(b.request("PUT", "/k").sign(), "Content-Length: 0\r\n").wantError(411, "MissingContentLength")
}
