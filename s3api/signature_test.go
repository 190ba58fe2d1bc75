package s3api_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

func (r *request) editAuthorization(old, with string) *request {
	r.header.Set("Authorization", strings.ReplaceAll(r.header.Get("Authorization"), old, with))
	return r
}

func TestAuthorizationNeedsNoSpaceAfterItsCommas(t *testing.T) {
	newBucket(t).request("GET", "").sign().editAuthorization(", ", ",").send().want(200)
}

func TestAnyRegionIsAccepted(t *testing.T) {
	b := newBucket(t)
	for _, region := range []string{"auto", "us-east-1", "US"} {
		r := b.request("GET", "")
		r.region = region
		r.do().want(200)
	}
}

func TestEquivalentTargetsReachTheSameOperation(t *testing.T) {
	b := newBucket(t)
	b.request("POST", "/k?uploads").do().want(200, "<InitiateMultipartUploadResult")
	b.request("POST", "/k?uploads=").do().want(200, "<InitiateMultipartUploadResult")
	b.request("PUT", "/k?x-id=PutObject").with("hello").do().want(200)
	b.request("GET", "/?prefix=k&list-type=2&delimiter=%2F").do().want(200, "<KeyCount>1</KeyCount>")

	r := b.request("GET", "/k?x-id=GetObject").sign()
	r.target += "s"
	r.send().wantError(403, "SignatureDoesNotMatch")
}

func TestSpacesInASignedHeaderCollapseOnlyForSigning(t *testing.T) {
	b := newBucket(t)
	b.request("PUT", "/k", "X-Amz-Meta-Foo: a   b", "X-Amz-Meta-Twice: 1", "X-Amz-Meta-Twice: 2").do().want(200)
	b.request("HEAD", "/k").do().wantHeader("X-Amz-Meta-Foo", "a   b").wantHeader("X-Amz-Meta-Twice", "1,2")
}

func TestPathIsDecodedOnceAndPlusIsNeverASpace(t *testing.T) {
	b := newBucket(t)
	r := b.request("PUT", "/a%2B%20b").with("hello").sign()
	r.target = "/" + b.name + "/a+%20b"
	r.send().want(200)
	b.request("PUT", "/100%2541").do().want(200)
	b.request("PUT", "/signed=as,sent").do().want(200)
	b.wantKeys("100%41", "a+ b", "signed=as,sent")
}

func TestRewritingByAProxyIsForgivenOrExplained(t *testing.T) {
	b := newBucket(t)
	r := b.request("GET", "", "Accept-Encoding: identity").sign()
	r.header.Set("Accept-Encoding", "gzip, br")
	r.send().want(200)

	r = b.request("GET", "").sign()
	r.host = "127.0.0.1"
	r.send().wantError(403, "SignatureDoesNotMatch").want(403, "<CanonicalRequest>GET\n", "\nhost:127.0.0.1\n", "<StringToSign>")
}

// presign moves the signature into the query, valid for so many seconds.
func (r *request) presign(seconds string) *request {
	target, err := url.Parse("http://" + r.host + r.target + "?X-Amz-Expires=" + seconds)
	check(r.t, err)
	key := aws.Credentials{AccessKeyID: r.access, SecretAccessKey: r.secret}
	signed, _, err := v4.NewSigner().PresignHTTP(r.t.Context(), key, r.httpRequest(target), "UNSIGNED-PAYLOAD", "s3", r.region, r.at)
	check(r.t, err)
	return r.toURL(signed)
}

func (r *request) toURL(address string) *request {
	r.target = strings.TrimPrefix(address, "http://"+r.host)
	return r
}

func TestOldRequestIsRefusedButAnOldPresignedURLLivesUntilItExpires(t *testing.T) {
	b := newBucket(t)
	b.put("k", digits)
	get := func(age time.Duration) *request {
		r := b.request("GET", "/k")
		r.at = r.at.Add(-age)
		return r
	}
	get(20*time.Minute).do().wantError(403, "RequestTimeTooSkewed")
	get(-20*time.Minute).do().wantError(403, "RequestTimeTooSkewed")
	get(20*time.Minute).presign("3600").send().want(200, digits)
	get(20*time.Minute).presign("600").send().wantError(403, "AccessDenied").want(403, "expired")
	get(-time.Hour).presign("600").send().wantError(403, "AccessDenied")
	get(0).presign("-1").send().wantError(403, "AccessDenied").want(403, "expired")
	get(0).presign("604801").send().wantError(400, "AuthorizationQueryParametersError")
}

func TestPresignedURLsFromTheSDKUploadAndDownload(t *testing.T) {
	b := newBucket(t)
	presigner, key := s3.NewPresignClient(b.Client), aws.String("a b+c")
	put, err := presigner.PresignPutObject(t.Context(), &s3.PutObjectInput{Bucket: &b.name, Key: key})
	check(t, err)
	b.request("PUT", "").toURL(put.URL).with("hello").send().want(200)

	get, err := presigner.PresignGetObject(t.Context(), &s3.GetObjectInput{
		Bucket: &b.name, Key: key, ResponseContentDisposition: aws.String(`attachment; filename="a b.txt"`),
	})
	check(t, err)
	b.request("GET", "").toURL(get.URL).send().want(200, "hello").wantHeader("Content-Disposition", `attachment; filename="a b.txt"`)
	b.request("DELETE", "").toURL(get.URL).send().wantError(403, "SignatureDoesNotMatch")
}

func TestHeadersInTheQueryCountAsHeaders(t *testing.T) {
	b := newBucket(t)
	b.request("PUT", "/k?x-amz-meta-color=red&x-amz-checksum-crc32=AAAAAA%3D%3D").with("hello").do().want(200)
	equal(t, "metadata", b.wantObject("k", "hello").Metadata["color"], "red")
	b.request("PUT", "/k?x-amz-checksum-crc32=NhCmhg%3D%3D").with("other").do().wantError(400, "BadDigest")
	b.request("PUT", "/k?x-amz-storage-class=GLACIER").do().wantError(501, "NotImplemented")
	b.request("PUT", "/k?x-amz-meta-a=1%0D%0A2").do().wantError(400, "InvalidArgument")
	b.request("GET", "/k?response-content-type=1%0D%0A2").do().wantError(400, "InvalidArgument")
}

func TestHeaderAddedAfterSigningIsRefused(t *testing.T) {
	b := newBucket(t)
	b.put("private", digits)
	for _, r := range []*request{b.request("PUT", "/k").sign(), b.request("PUT", "/k").presign("60")} {
		r.header.Set("X-Amz-Copy-Source", b.name+"/private")
		r.send().wantError(403, "AccessDenied").want(403, "<HeadersNotSigned>x-amz-copy-source<")
	}
	b.wantAbsent("k")
}

func TestBadCredentialsAreNamed(t *testing.T) {
	b := newBucket(t)
	signed := func() *request { return b.request("GET", "").sign() }
	signed().editAuthorization(accessKey, "NOBODY").send().wantError(403, "InvalidAccessKeyId")
	signed().editAuthorization(accessKey, strings.Repeat("K", 5000)).send().wantError(403, "InvalidAccessKeyId")
	signed().editAuthorization("/s3/", "/ec2/").send().wantError(400, "AuthorizationHeaderMalformed")
	signed().editAuthorization("Signature=", "Other=").send().wantError(400, "AuthorizationHeaderMalformed")
	signed().editAuthorization("=host;", "=host;host;").send().wantError(400, "AuthorizationHeaderMalformed")
	b.request("GET", "", "Authorization: Bearer token").send().wantError(403, "AccessDenied")
	b.request("GET", "").presign("60").do().wantError(400, "InvalidArgument")

	r := signed()
	r.header.Del("X-Amz-Date")
	r.send().wantError(403, "AccessDenied")
	r.secret = "another-secret"
	r.do().wantError(403, "SignatureDoesNotMatch")
}

func TestVirtualHostNamesTheBucket(t *testing.T) {
	b := newBucket(t)
	hosted := func(method, target string) *request {
		r := b.request(method, "")
		r.host, r.target = b.name+".localhost:9000", target
		return r
	}
	hosted("PUT", "/dir/k").with("hello").do().want(200)
	hosted("GET", "/?list-type=2").do().want(200, "<Key>dir/k</Key>")
	b.wantObject("dir/k", "hello")
}
