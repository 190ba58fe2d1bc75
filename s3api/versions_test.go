package s3api_test

import (
	"crypto/md5"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

const versionIDHeader = "x-amz-version-id"

// withAndWithoutScript runs a test on a plain bucket and on one whose script
// passes everything on, which no client should be able to tell apart.
func withAndWithoutScript(t *testing.T, test func(*testing.T, *bucket)) {
	t.Parallel()
	t.Run("plain", func(t *testing.T) { test(t, newBucket(t)) })
	t.Run("scripted", func(t *testing.T) {
		b := newBucket(t)
		b.attach(`export default { fetch: (request) => fetch(request) }`)
		test(t, b)
	})
}

func (b *bucket) switchVersioning(status string) {
	b.t.Helper()
	b.request("PUT", "?versioning").with("<VersioningConfiguration><Status>" + status + "</Status></VersioningConfiguration>").do().want(200)
}

func (b *bucket) writeVersion(key, body string, headers ...string) string {
	b.t.Helper()
	return b.request("PUT", "/"+key, headers...).with(body).do().want(200).header.Get(versionIDHeader)
}

func TestVersionsAreReadAndDeletedByID(t *testing.T) {
	withAndWithoutScript(t, func(t *testing.T, b *bucket) {
		equal(t, "version without versioning", b.writeVersion("k", "zero"), "")
		b.request("GET", "/k").do().wantHeader(versionIDHeader, "")
		b.switchVersioning("Enabled")
		one, two := b.writeVersion("k", "one"), b.writeVersion("k", "two")
		b.request("GET", "/k").do().want(200, "two").wantHeader(versionIDHeader, two)
		b.request("GET", "/k?versionId="+one, "Range: bytes=1-").do().want(206, "ne").wantHeader(versionIDHeader, one)
		b.request("HEAD", "/k?versionId=null").do().want(200).wantHeader("content-length", "4").wantHeader(versionIDHeader, "null")
		b.request("GET", "/k?versionId=junk").do().wantError(400, "InvalidArgument")
		b.request("PUT", "/k?versionId="+one).do().wantError(400, "InvalidArgument")

		marker := b.request("DELETE", "/k").do().want(204).wantHeader("x-amz-delete-marker", "true").header.Get(versionIDHeader)
		b.request("GET", "/k").do().wantError(404, "NoSuchKey").wantHeader("x-amz-delete-marker", "true").wantHeader(versionIDHeader, marker)
		b.request("GET", "/k?versionId="+marker).do().wantError(405, "MethodNotAllowed").wantHeader("allow", "DELETE")
		b.request("PUT", "/c", "x-amz-copy-source: "+b.name+"/k?versionId="+marker).do().wantError(400, "InvalidRequest")
		b.request("DELETE", "/k", "If-Match: *").do().wantError(412, "PreconditionFailed")

		b.request("DELETE", "/k?versionId="+marker).do().want(204).wantHeader("x-amz-delete-marker", "true")
		b.request("DELETE", "/k?versionId="+two).do().want(204).wantHeader("x-amz-delete-marker", "").wantHeader(versionIDHeader, two)
		b.request("GET", "/k?versionId="+two).do().wantError(404, "NoSuchVersion")
		b.wantObject("k", "one")

		b.switchVersioning("Suspended")
		equal(t, "version while suspended", b.writeVersion("k", "three"), "")
		b.request("GET", "/k?versionId=null").do().want(200, "three")
		b.request("GET", "/k?versionId="+one).do().want(200, "one")
	})
}

func TestCopiesAndTagsNameAVersion(t *testing.T) {
	withAndWithoutScript(t, func(t *testing.T, b *bucket) {
		b.switchVersioning("Enabled")
		old := b.writeVersion("k", "old")
		b.writeVersion("k", "new")
		b.request("PUT", "/k?tagging&versionId="+old).with("<Tagging><TagSet><Tag><Key>a</Key><Value>b</Value></Tag></TagSet></Tagging>").
			do().want(200).wantHeader(versionIDHeader, old)
		b.request("GET", "/k?tagging").do().want(200, "<TagSet></TagSet>")

		source := "x-amz-copy-source: " + b.name + "/k?versionId=" + old
		restored := b.request("PUT", "/k", source).do().want(200).wantHeader("x-amz-copy-source-version-id", old)
		b.request("GET", "/k").do().want(200, "old").wantHeader("x-amz-tagging-count", "1").
			wantHeader(versionIDHeader, restored.header.Get(versionIDHeader))

		u := b.startUpload("big", "")
		b.request("PUT", u.target()+"&partNumber=1", source).do().want(200).wantHeader("x-amz-copy-source-version-id", old)
		completed := u.completeWith(fmt.Sprintf("%x", md5.Sum([]byte("old")))).want(200)
		b.request("GET", "/big").do().want(200, "old").wantHeader(versionIDHeader, completed.header.Get(versionIDHeader))
	})
}

func TestVersionsAreListedInPagesAndDeletedInABatch(t *testing.T) {
	withAndWithoutScript(t, func(t *testing.T, b *bucket) {
		b.switchVersioning("Enabled")
		var want, got []string
		var batch []types.ObjectIdentifier
		for _, key := range []string{"b", "b", "a", "a", "a"} {
			id := b.writeVersion(key, key)
			want = slices.Insert(want, 0, key+id)
			batch = append(batch, types.ObjectIdentifier{Key: &key, VersionId: &id})
		}
		for in := (s3.ListObjectVersionsInput{Bucket: &b.name, MaxKeys: aws.Int32(2)}); ; {
			page, err := b.ListObjectVersions(t.Context(), &in)
			check(t, err)
			for _, v := range page.Versions {
				equal(t, "latest", *v.IsLatest, len(got) == 0 || len(got) == 3)
				got = append(got, *v.Key+*v.VersionId)
			}
			if in.KeyMarker, in.VersionIdMarker = page.NextKeyMarker, page.NextVersionIdMarker; !*page.IsTruncated {
				break
			}
		}
		equal(t, "versions", fmt.Sprint(got), fmt.Sprint(want))
		b.request("GET", "?versions&version-id-marker=null").do().wantError(400, "InvalidArgument")

		batch = append(batch, types.ObjectIdentifier{Key: aws.String("a")}, types.ObjectIdentifier{Key: aws.String("a"), VersionId: aws.String("junk")})
		out, err := b.DeleteObjects(t.Context(), &s3.DeleteObjectsInput{Bucket: &b.name, Delete: &types.Delete{Objects: batch}})
		check(t, err)
		if len(out.Deleted) != 6 || len(out.Errors) != 1 {
			t.Fatalf("%d deleted and %d refused, want 6 and 1", len(out.Deleted), len(out.Errors))
		}
		left := b.request("GET", "?versions").do().want(200, "<DeleteMarker><Key>a</Key><VersionId>"+*out.Deleted[5].DeleteMarkerVersionId)
		equal(t, "versions left", strings.Count(left.body, "<Version>"), 0)
	})
}

func TestDeleteMayDependOnSizeOrTime(t *testing.T) {
	withAndWithoutScript(t, func(_ *testing.T, b *bucket) {
		b.put("k", digits)
		for _, condition := range []string{"x-amz-if-match-size: 9", "x-amz-if-match-last-modified-time: soon", `If-Match: "other"`} {
			b.request("DELETE", "/k", condition).do().wantError(412, "PreconditionFailed")
		}
		b.request("POST", "?delete").with("<Delete><Object><Key>k</Key><Size>9</Size></Object></Delete>").do().want(200, "PreconditionFailed")
		modified := b.request("HEAD", "/k").do().want(200).header.Get("last-modified")
		b.request("DELETE", "/k", "x-amz-if-match-size: 10", "x-amz-if-match-last-modified-time: "+modified).do().want(204)
		b.wantAbsent("k")
	})
}

func TestLockHeadersBindEveryKindOfWrite(t *testing.T) {
	withAndWithoutScript(t, func(_ *testing.T, b *bucket) {
		const until = "2140-01-01T00:00:00.000Z"
		mode, date := "x-amz-object-lock-mode: GOVERNANCE", "x-amz-object-lock-retain-until-date: "+until
		b.request("PUT", "/k", mode, date).do().wantError(400, "InvalidRequest")
		b.switchVersioning("Enabled")
		b.request("PUT", "?object-lock").with("<ObjectLockConfiguration><ObjectLockEnabled>Enabled</ObjectLockEnabled></ObjectLockConfiguration>").do().want(200)
		b.request("PUT", "/k", mode).do().wantError(400, "InvalidArgument")
		b.request("PUT", "/k", mode, "x-amz-object-lock-retain-until-date: 2001-01-01T00:00:00Z").do().wantError(400, "InvalidArgument")

		b.writeVersion("put", "x", mode, date)
		b.writeVersion("copy", "", mode, date, "x-amz-copy-source: "+b.name+"/put")
		u := b.startUploadWith("parts", mode, date)
		u.completeWith(*u.part(1, "x").ETag).want(200)
		for _, key := range []string{"/put", "/copy", "/parts"} {
			head := b.request("HEAD", key).do().wantHeader("x-amz-object-lock-retain-until-date", until)
			version := key + "?versionId=" + head.header.Get(versionIDHeader)
			b.request("DELETE", version).do().wantError(403, "AccessDenied")
			b.request("DELETE", version, "x-amz-bypass-governance-retention: true").do().want(204)
		}
		held := b.writeVersion("held", "x", "x-amz-object-lock-legal-hold: ON")
		b.request("DELETE", "/held?versionId="+held, "x-amz-bypass-governance-retention: true").do().wantError(403, "AccessDenied")
	})
}
