package s3api_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"testing"
)

const (
	unsignedTrailer = "STREAMING-UNSIGNED-PAYLOAD-TRAILER"
	signedChunks    = "STREAMING-AWS4-HMAC-SHA256-PAYLOAD"
	signedTrailer   = "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER"

	helloTrailer = "x-amz-checksum-crc32:NhCmhg=="
)

// inChunks signs the request and frames its body. trailer may be empty.
func (r *request) inChunks(mode, trailer string, chunks ...string) *request {
	r.header.Set("X-Amz-Content-Sha256", mode)
	if r.header.Get("X-Amz-Decoded-Content-Length") == "" {
		r.header.Set("X-Amz-Decoded-Content-Length", strconv.Itoa(len(strings.Join(chunks, ""))))
	}
	if name, _, ok := strings.Cut(trailer, ":"); ok {
		r.header.Set("X-Amz-Trailer", name)
	}
	next := r.sign().chunkSigner()
	var body strings.Builder
	for _, chunk := range append(chunks, "") {
		fmt.Fprintf(&body, "%x", len(chunk))
		if mode != unsignedTrailer {
			body.WriteString(";chunk-signature=" + next("PAYLOAD", hexSHA256("")+"\n"+hexSHA256(chunk)))
		}
		if body.WriteString("\r\n"); chunk != "" {
			body.WriteString(chunk + "\r\n")
		}
	}
	if trailer != "" {
		body.WriteString(trailer + "\r\n")
	}
	if mode == signedTrailer {
		body.WriteString("x-amz-trailer-signature:" + next("TRAILER", hexSHA256(trailer+"\n")) + "\r\n")
	}
	return r.with(body.String() + "\r\n")
}

func (r *request) chunkSigner() func(kind, hashes string) string {
	mac := func(key []byte, text string) []byte {
		h := hmac.New(sha256.New, key)
		h.Write([]byte(text))
		return h.Sum(nil)
	}
	scope := r.at.Format("20060102") + "/" + r.region + "/s3/aws4_request"
	key := []byte("AWS4" + r.secret)
	for step := range strings.SplitSeq(scope, "/") {
		key = mac(key, step)
	}
	_, previous, _ := strings.Cut(r.header.Get("Authorization"), "Signature=")
	return func(kind, hashes string) string {
		lines := []string{"AWS4-HMAC-SHA256-" + kind, r.header.Get("X-Amz-Date"), scope, previous, hashes}
		previous = fmt.Sprintf("%x", mac(key, strings.Join(lines, "\n")))
		return previous
	}
}

func hexSHA256(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// withoutLength wraps the body in HTTP's own chunked encoding.
func (r *request) withoutLength() *request {
	r.header.Set("Transfer-Encoding", "chunked")
	return r.with(fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(r.body), r.body))
}

func (r *request) replace(old, with string) *request {
	if !strings.Contains(r.body, old) {
		r.t.Fatalf("no %q in %q", old, r.body)
	}
	return r.with(strings.Replace(r.body, old, with, 1))
}

func TestTrailerUploadStoresThePayloadWithOrWithoutContentLength(t *testing.T) {
	b := newBucket(t)
	r := b.request("PUT", "/sized").inChunks(unsignedTrailer, helloTrailer, "hello")
	equal(t, "body", r.body, "5\r\nhello\r\n0\r\nx-amz-checksum-crc32:NhCmhg==\r\n\r\n")
	r.send().want(200).wantHeader("x-amz-checksum-crc32", "NhCmhg==")
	b.wantObject("sized", "hello")

	b.request("PUT", "/unsized").inChunks(unsignedTrailer, helloTrailer, "hello").withoutLength().send().want(200)
	b.wantObject("unsized", "hello")

	b.request("PUT", "/empty").inChunks(unsignedTrailer, "x-amz-checksum-crc32:AAAAAA==").send().want(200)
	b.wantObject("empty", "")
}

func TestSignedChunksAreDecodedWithoutContentEncodingAndEachIsChecked(t *testing.T) {
	b := newBucket(t)
	chunks := []string{strings.Repeat("a", 64<<10), strings.Repeat("b", 2<<20), "tail"}
	b.request("PUT", "/k").inChunks(signedChunks, "", chunks...).send().want(200)
	b.wantObject("k", strings.Join(chunks, ""))

	for old, forged := range map[string]string{"hel": "hex", "lo\r": "lx\r", "\n0;chunk-signature=": "\n0;chunk-signature=0"} {
		b.request("PUT", "/forged").inChunks(signedChunks, "", "hel", "lo").replace(old, forged).send().
			wantError(403, "SignatureDoesNotMatch")
	}
	b.wantAbsent("forged")
}

func TestSignedChunksWithATrailerCheckItAndItsSignature(t *testing.T) {
	b := newBucket(t)
	b.request("PUT", "/k").inChunks(signedTrailer, helloTrailer, "hel", "lo").send().want(200)
	b.request("PUT", "/k").inChunks(signedTrailer, helloTrailer, "other").send().wantError(400, "BadDigest")
	b.request("PUT", "/k").inChunks(signedTrailer, "x-amz-checksum-crc32:AAAAAA==", "hello").
		replace("AAAAAA==", "NhCmhg==").send().wantError(403, "SignatureDoesNotMatch")
	b.wantObject("k", "hello")
}

func TestTrailerLineMayEndInAnExtraLineFeed(t *testing.T) {
	b := newBucket(t)
	for _, mode := range []string{unsignedTrailer, signedTrailer} {
		b.request("PUT", "/"+mode).inChunks(mode, helloTrailer, "hello").replace("==\r\n", "==\n\r\n").send().want(200)
		b.wantObject(mode, "hello")
	}
}

func TestAWSChunkedIsNeverStoredAsAnEncoding(t *testing.T) {
	b := newBucket(t)
	for sent, stored := range map[string]string{"gzip,aws-chunked": "gzip", "gzip, aws-chunked": "gzip", "aws-chunked": ""} {
		b.request("PUT", "/k", "Content-Encoding: "+sent).inChunks(unsignedTrailer, helloTrailer, "hello").send().want(200)
		equal(t, "body", b.request("GET", "/k").do().wantHeader("Content-Encoding", stored).body, "hello")
	}
}

func TestBrokenFramingIsNamedAndStoresNothing(t *testing.T) {
	b := newBucket(t)
	for _, c := range []struct{ old, with, code string }{
		{"5\r\n", "zz\r\n", "InvalidRequest"},
		{"5\r\n", "-5\r\n", "InvalidRequest"},
		{"5\r\n", "5;" + strings.Repeat("x", 5000) + "\r\n", "InvalidRequest"},
		{"5\r\nhello", "6\r\nhello!", "IncompleteBody"},
		{"5\r\nhello", "4\r\nhell", "IncompleteBody"},
		{"hello", "hello!", "IncompleteBody"},
		{"\r\n0\r\n", "\r\n1\r\n!\r\n0\r\n", "IncompleteBody"},
		{helloTrailer + "\r\n", "", "MalformedTrailerError"},
		{"crc32:", "sha1:", "MalformedTrailerError"},
		{"==\r\n", "==" + strings.Repeat("\r\n", 20), "MalformedTrailerError"},
	} {
		b.request("PUT", "/k").inChunks(unsignedTrailer, helloTrailer, "hello").replace(c.old, c.with).send().wantError(400, c.code)
	}
	b.request("PUT", "/k", "X-Amz-Content-Sha256: "+unsignedTrailer).with("0\r\n\r\n").do().wantError(411, "MissingContentLength")
	b.wantKeys()
}
