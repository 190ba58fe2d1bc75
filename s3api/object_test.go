package s3api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

func TestRangedReadOmitsTheWholeObjectsChecksum(t *testing.T) {
	b := newBucket(t)
	sum := *b.put("k", digits).ChecksumCRC32
	const mode = "X-Amz-Checksum-Mode: ENABLED"
	b.request("GET", "/k", mode).do().want(200).wantHeader("X-Amz-Checksum-Crc32", sum)
	b.request("GET", "/k", mode, "Range: bytes=0-3").do().want(206).wantHeader("X-Amz-Checksum-Crc32", "")
}

func TestRanges(t *testing.T) {
	b := newBucket(t)
	b.put("k", digits)
	b.put("empty", "")
	get := func(key, span string) reply { return b.request("GET", "/"+key, "Range: bytes="+span).do() }
	equal(t, "suffix", get("k", "-3").want(206).wantHeader("Content-Range", "bytes 7-9/10").body, "789")
	equal(t, "past the end", get("k", "5-999").want(206).wantHeader("Content-Range", "bytes 5-9/10").body, "56789")
	equal(t, "several", get("k", "0-1,4-5").want(200).body, digits)
	get("k", "10-").wantError(416, "InvalidRange").wantHeader("Content-Range", "bytes */10")
	get("empty", "0-9").wantError(416, "InvalidRange")
}

func TestConditionalReadsCompareWholeSecondsAndPreferTheETag(t *testing.T) {
	b := newBucket(t)
	etag := *b.put("k", digits).ETag
	modified := b.request("HEAD", "/k").do().wantHeader("Content-Length", "10").header.Get("Last-Modified")
	const longAgo = "If-Unmodified-Since: Mon, 01 Jan 2001 00:00:00 GMT"
	b.request("GET", "/k", "If-Modified-Since: "+modified).do().want(304).wantHeader("ETag", etag)
	b.request("GET", "/k", "If-None-Match: "+etag).do().want(304)
	b.request("GET", "/k", "If-Match: "+etag, longAgo).do().want(200, digits)
	b.request("GET", "/k", longAgo).do().wantError(412, "PreconditionFailed")
}

func TestExactlyOneOfManyRacingCreatesWins(t *testing.T) {
	b := newBucket(t)
	var requests []*request
	var conns []*conn
	for i := range 32 {
		requests = append(requests, b.request("PUT", "/k", "If-None-Match: *").with(fmt.Sprint(i)).sign())
		conns = append(conns, dial(t))
	}
	for i, r := range requests {
		conns[i].write(r.head() + r.body)
	}
	var winners []string
	for i, r := range requests {
		if got := conns[i].read(r); got.status == 200 {
			winners = append(winners, r.body)
		} else if got.status != 409 {
			got.wantError(412, "PreconditionFailed")
		}
		check(t, conns[i].Close())
	}
	equal(t, "winners", len(winners), 1)
	b.wantObject("k", strings.Join(winners, ""))
}

func TestWriteWithIfMatchNeedsThatVeryObject(t *testing.T) {
	b := newBucket(t)
	etag := *b.put("k", digits).ETag
	b.request("PUT", "/missing", "If-Match: "+etag).with("new").do().wantError(404, "NoSuchKey")
	b.request("PUT", "/k", "If-Match: "+etag).with("new").do().want(200)
	b.request("PUT", "/k", "If-Match: "+etag).with("newer").do().wantError(412, "PreconditionFailed")
	b.request("DELETE", "/k", "If-Match: "+etag).do().wantError(412, "PreconditionFailed")
	b.wantAbsent("missing")
	b.wantObject("k", "new")
}

func TestDefaultTypeAndLowerCaseMetadata(t *testing.T) {
	b := newBucket(t)
	b.request("PUT", "/k", "X-Amz-Meta-Foo: x").with("hello").do().want(200)
	got := b.request("GET", "/k").do().wantHeader("Content-Type", "binary/octet-stream")
	if !strings.Contains(got.wire, "\r\nx-amz-meta-foo: x\r\n") {
		t.Errorf("no lower-case metadata in %q", got.wire)
	}
	b.request("PUT", "/k", "X-Amz-Meta-Big: "+strings.Repeat("x", 9000)).do().wantError(400, "MetadataTooLarge")
}

func TestCopySourceIsDecodedOnce(t *testing.T) {
	b := newBucket(t)
	b.put("a b+=&@", "hello")
	for i, lead := range []string{"", "/"} {
		key := fmt.Sprint("copy", i)
		b.request("PUT", "/"+key, "X-Amz-Copy-Source: "+lead+b.name+"/a%20b%2B=&@", "X-Amz-Object-Annotation-Directive: EXCLUDE").do().
			want(200, "<ETag>&quot;5d41402abc4b2a76b9719d911017c592&quot;</ETag>")
		b.wantObject(key, "hello")
	}
	b.request("PUT", "/k", "X-Amz-Copy-Source: "+b.name).do().wantError(400, "InvalidArgument")
	b.request("PUT", "/k", "X-Amz-Copy-Source: "+b.name+"/missing").do().wantError(404, "NoSuchKey")
	b.request("PUT", "/k", "X-Amz-Copy-Source: "+b.name+"/copy0", `X-Amz-Copy-Source-If-Match: "other"`).do().
		wantError(412, "PreconditionFailed")
	b.wantAbsent("k")
}

func TestCopyOntoItselfMustReplaceTheMetadata(t *testing.T) {
	b := newBucket(t)
	b.put("k", digits)
	in := &s3.CopyObjectInput{
		Bucket: &b.name, Key: aws.String("k"), CopySource: aws.String(b.name + "/k"), Metadata: map[string]string{"mtime": "1"},
	}
	_, err := b.CopyObject(t.Context(), in)
	wantCode(t, err, "InvalidRequest")
	in.MetadataDirective = types.MetadataDirectiveReplace
	_, err = b.CopyObject(t.Context(), in)
	check(t, err)
	equal(t, "mtime", b.wantObject("k", digits).Metadata["mtime"], "1")
}

func TestTagsAreSetReplacedCopiedAndDeleted(t *testing.T) {
	b := newBucket(t)
	const tag = "<Tag><Key>a b</Key><Value>1&amp;</Value></Tag>"
	b.request("PUT", "/k", "X-Amz-Tagging: z=2&a%20b=1%26").with(digits).do().want(200)
	b.request("PUT", "/copy", "X-Amz-Copy-Source: "+b.name+"/k").do().want(200)
	b.request("GET", "/copy?tagging").do().want(200, tag+"<Tag><Key>z</Key>")

	putTags := func(tags string) reply {
		return b.request("PUT", "/k?tagging").with("<Tagging><TagSet>" + tags + "</TagSet></Tagging>").do()
	}
	putTags(tag).want(200)
	putTags(tag+tag).wantError(400, "InvalidTag")
	b.request("GET", "/k?tagging").do().want(200, "<TagSet>"+tag+"</TagSet>")
	b.request("DELETE", "/k?tagging").do().want(204)
	b.request("GET", "/k?tagging").do().want(200, "<TagSet></TagSet>")
	b.request("GET", "/missing?tagging").do().wantError(404, "NoSuchKey")
	b.wantObject("k", digits)
}

func TestBatchDeleteNeedsNoContentMD5(t *testing.T) {
	b := newBucket(t)
	for _, algorithm := range []types.ChecksumAlgorithm{"CRC32", "CRC64NVME"} {
		b.fill("a", " b ")
		out, err := b.DeleteObjects(t.Context(), &s3.DeleteObjectsInput{
			Bucket: &b.name, ChecksumAlgorithm: algorithm,
			Delete: &types.Delete{Objects: []types.ObjectIdentifier{{Key: aws.String("a")}, {Key: aws.String(" b ")}}},
		})
		check(t, err)
		equal(t, "deleted", len(out.Deleted), 2)
		b.wantKeys()
	}
}

func TestDeletingAMissingKeySucceeds(t *testing.T) {
	b := newBucket(t)
	b.request("DELETE", "/missing").do().want(204)
	b.request("POST", "?delete").with("<Delete><Object><Key>missing</Key></Object></Delete>").do().
		want(200, "<Deleted><Key>missing</Key></Deleted>")
}

func TestBatchDeleteReportsEachFailureAndRefusesABadBatchWhole(t *testing.T) {
	b := newBucket(t)
	b.fill("a", "b")
	const a = "<Object><Key>a</Key></Object>"
	batch := func(entries string, headers ...string) reply {
		return b.request("POST", "?delete", headers...).with("<Delete>" + entries + "</Delete>").do()
	}
	batch(a, "Content-MD5: XUFAKrxLKna5cZ2REBfFkg==").wantError(400, "BadDigest")
	batch(strings.Repeat(a, 1001)).wantError(400, "MalformedXML")
	batch(a+"<Object>").wantError(400, "MalformedXML")
	batch("<Object><Key>b</Key><VersionId>3</VersionId></Object>").want(200, "<Code>InvalidArgument</Code>")
	b.wantKeys("a", "b")

	quiet := batch("<Quiet>true</Quiet>"+a+"<Object><Key>b</Key><ETag>other</ETag></Object>").
		want(200, "<Error><Key>b</Key><Code>PreconditionFailed</Code>")
	equal(t, "successes listed", strings.Count(quiet.body, "<Deleted>"), 0)
	b.wantKeys("b")
}
