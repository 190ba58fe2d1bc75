package s3api_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

const allAttributes = "x-amz-object-attributes: ETag, Checksum, ObjectParts, StorageClass, ObjectSize"

func TestPartsAreReadAndDescribedByNumber(t *testing.T) {
	withAndWithoutScript(t, func(t *testing.T, b *bucket) {
		u := b.startUpload("k", types.ChecksumAlgorithmCrc32)
		_, err := u.complete(u.part(1, strings.Repeat("x", minPartBytes)), u.part(7, "hello"))
		check(t, err)
		b.request("GET", "/k?partNumber=2", "x-amz-checksum-mode: ENABLED").do().want(206, "hello").
			wantHeader("content-range", "bytes 5242880-5242884/5242885").wantHeader("x-amz-mp-parts-count", "2").
			wantHeader("x-amz-checksum-crc32", "NhCmhg==").wantHeader("x-amz-checksum-type", "COMPOSITE")
		b.request("HEAD", "/k?partNumber=1").do().want(206).wantHeader("content-length", "5242880")
		b.request("GET", "/k?partNumber=3").do().wantError(400, "InvalidPart")
		b.request("GET", "/k?partNumber=0").do().wantError(400, "InvalidArgument")
		b.request("GET", "/k?partNumber=1", "Range: bytes=0-1").do().wantError(400, "InvalidRequest")

		b.request("GET", "/k?attributes", allAttributes, "x-amz-max-parts: 1").do().
			want(200, "<ObjectSize>5242885<", "<PartsCount>2<", "<IsTruncated>true<", "<NextPartNumberMarker>1<")
		b.request("GET", "/k?attributes", allAttributes, "x-amz-part-number-marker: 1").do().
			want(200, "false</IsTruncated><Part><PartNumber>2</PartNumber><Size>5</Size><ChecksumCRC32>NhCmhg==<")
		b.request("GET", "/k?attributes").do().wantError(400, "InvalidRequest")
		b.request("GET", "/k?attributes", "x-amz-object-attributes: Colour").do().wantError(400, "InvalidArgument")
	})
}

func TestAPlainUploadIsOnePartWithACRC64(t *testing.T) {
	b := newBucket(t)
	b.request("PUT", "/k").with("hello").do().wantHeader("x-amz-checksum-crc64nvme", "M3eFcAZSQlc=")
	b.request("GET", "/k?attributes", allAttributes).do().want(200, "<ChecksumCRC64NVME>M3eFcAZSQlc=<", "<ETag>5d41402abc4b2a76b9719d911017c592<")
	b.request("GET", "/k?partNumber=1").do().want(206, "hello").wantHeader("x-amz-mp-parts-count", "")
	b.request("GET", "/k?partNumber=2").do().wantError(400, "InvalidPart")
	b.put("empty", "")
	b.request("GET", "/empty?partNumber=1").do().want(200)
}

func TestAttributesAndPartsAreThoseOfAScriptsOutput(t *testing.T) {
	b := newBucket(t)
	u := b.startUpload("k", types.ChecksumAlgorithmCrc32)
	_, err := u.complete(u.part(1, "hello"))
	check(t, err)
	b.attach(`export default { async fetch(request) { return new Response(await (await fetch(request)).text() + "!") } }`)
	b.request("GET", "/k?partNumber=1").do().want(206, "hello!")
	got := b.request("GET", "/k?attributes", allAttributes).do().want(200, "<ObjectSize>6<")
	equal(t, "tells of the stored bytes", strings.Contains(got.body, "Checksum") || strings.Contains(got.body, "Part"), false)
}

func TestARedirectIsCheckedAndNotCopied(t *testing.T) {
	b := newBucket(t)
	const name = "x-amz-website-redirect-location"
	b.request("PUT", "/k", name+": elsewhere").do().wantError(400, "InvalidArgument")
	b.request("PUT", "/k", name+": /"+strings.Repeat("x", 2048)).do().wantError(400, "InvalidArgument")
	b.request("PUT", "/k", name+": /new").do().want(200)
	b.request("PUT", "/copy", "x-amz-copy-source: "+b.name+"/k").do().want(200)
	b.request("HEAD", "/k").do().wantHeader(name, "/new")
	b.request("HEAD", "/copy").do().wantHeader(name, "")
}

func TestAPlusInACopysSourceIsASpace(t *testing.T) {
	b := newBucket(t)
	b.fill("a b+c")
	b.request("PUT", "/copy", "x-amz-copy-source: "+b.name+"/a+b%2Bc").do().want(200)
	b.wantObject("copy", "a b+c")
}
