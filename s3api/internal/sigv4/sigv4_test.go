package sigv4

import (
	"crypto/sha256"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/web"
)

// The key, request and signatures are AWS's published example of signed chunks
// with a trailer, a mode that no Go client sends.
const exampleSecret = "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"

func example(t *testing.T) (Claim, Request) {
	t.Helper()
	r := &web.Request{Method: "PUT", Host: "s3.amazonaws.com", Path: "/examplebucket/chunkObject.txt"}
	r.Header.Add("content-encoding", "aws-chunked")
	r.Header.Add("x-amz-content-sha256", "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER")
	r.Header.Add("x-amz-date", "20130524T000000Z")
	r.Header.Add("x-amz-decoded-content-length", "66560")
	r.Header.Add("x-amz-storage-class", "REDUCED_REDUNDANCY")
	r.Header.Add("x-amz-trailer", "x-amz-checksum-crc32c")
	claim, err := FromHeader(r, Algorithm+" Credential=EXAMPLE/20130524/us-east-1/s3/aws4_request,"+
		"SignedHeaders=content-encoding;host;x-amz-content-sha256;x-amz-date;x-amz-decoded-content-length;x-amz-storage-class;x-amz-trailer,"+
		"Signature=106e2a8a18243abcf37539882f36619c00e2dfc72633413f02d3b74544bfeb8e", time.Date(2013, 5, 24, 0, 0, 0, 0, time.UTC))
	if err != nil {
		t.Fatal(err)
	}
	return claim, Request{Request: r, DecodedPath: r.Path}
}

func TestPublishedExampleOfChunksAndTrailer(t *testing.T) {
	claim, r := example(t)
	proof, err := new(Verifier).Verify(claim, exampleSecret, r)
	if err != nil {
		t.Fatal(err)
	}
	chain := proof.Chain()
	for _, chunk := range []struct {
		size      int
		signature string
	}{
		{65536, "b474d8862b1487a5145d686f57f013e54db672cee1c953b3010fb58501ef5aa2"},
		{1024, "1c1344b170168f8e65b41376b44b20fe354e373826ccbbe2c1d40a8cae51e5c7"},
		{0, "2ca2aba2005185cf7159c6277faf83795951dd77a3a99e6e65d5c9f85863f992"},
	} {
		digest := sha256.Sum256([]byte(strings.Repeat("a", chunk.size)))
		if err := chain.Chunk(digest[:], chunk.signature); err != nil {
			t.Fatalf("chunk of %d bytes: %v", chunk.size, err)
		}
	}
	digest := sha256.Sum256([]byte("x-amz-checksum-crc32c:sOO8/Q==\n"))
	if err := chain.Trailer(digest[:], "d81f82fc3505edab99d459891051a732e8730629a2e4a59689829ca17fe2e435"); err != nil {
		t.Error(err)
	}
}

func TestCachedKeyDoesNotOutliveItsSecret(t *testing.T) {
	claim, r := example(t)
	var v Verifier
	if _, err := v.Verify(claim, exampleSecret, r); err != nil {
		t.Fatal(err)
	}
	if _, err := v.Verify(claim, "rotated", r); err == nil {
		t.Error("the old secret's signature was accepted")
	}
	if len(v.cache.keys) != 1 {
		t.Errorf("%d keys are cached, want only the one that verified", len(v.cache.keys))
	}
}

func TestKeyCacheIsBounded(t *testing.T) {
	var cache keyCache
	for i := range 2*maxCachedKeys + 1 {
		cache.add(keyID{region: strconv.Itoa(i)}, new(signingKey))
		if len(cache.keys) > maxCachedKeys {
			t.Fatalf("%d keys are cached", len(cache.keys))
		}
	}
}
