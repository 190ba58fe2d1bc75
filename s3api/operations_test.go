package s3api_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/s3api"
)

func TestEveryOperationRefusesAnAnonymousCaller(t *testing.T) {
	refusesAnonymous(newBucket(t))
}

func TestPublicBucketAllowsAnonymousReadsAndNothingElse(t *testing.T) {
	b := newBucket(t)
	b.makePublic()
	refusesAnonymous(b, "GetObject", "HeadObject")
	b.request("GET", "/k").send().want(200, digits)
	b.request("HEAD", "/k").send().want(200)
	b.request("GET", "/k?response-content-type=text%2Fhtml").send().wantError(400, "InvalidRequest")
}

// refusesAnonymous walks the table, and sends each operation unsigned.
func refusesAnonymous(b *bucket, except ...string) {
	b.t.Helper()
	b.put("k", digits)
	u := b.startUpload("k", "")
	queries := map[string]string{"": "", "list-type": "?list-type=2", "uploadId": "?partNumber=1&uploadId=" + u.id}
	for _, route := range s3api.Routes() {
		if slices.Contains(except, route.Name) {
			continue
		}
		r := b.request(route.Method, "")
		if route.OnObject {
			r.target += "/k"
		} else if !route.OnBucket {
			r.target = "/"
		}
		query, ok := queries[route.Subresource]
		if !ok {
			query = "?" + route.Subresource
		}
		r.target += query
		if route.Copy {
			r.header.Set("X-Amz-Copy-Source", b.name+"/k")
		}
		if got := r.send(); got.status != 403 || route.Method != "HEAD" && !strings.Contains(got.body, "<Code>AccessDenied<") {
			b.t.Errorf("%s: got %d %s", route.Name, got.status, got.body)
		}
	}
	b.wantObject("k", digits)
	b.request("GET", u.target()).do().want(200)
}

func TestNoTwoOperationsMatchTheSameRequest(t *testing.T) {
	t.Parallel()
	seen := map[s3api.Route]string{}
	for _, route := range s3api.Routes() {
		name := route.Name
		route.Name = ""
		if other, ok := seen[route]; ok {
			t.Errorf("%s hides %s", other, name)
		}
		seen[route] = name
	}
}

func TestUnsupportedSubresourceIsNeverAPlainReadOrWrite(t *testing.T) {
	b := newBucket(t)
	b.put("k", digits)
	for _, line := range []string{
		"GET /k?acl", "PUT /k?acl", "PUT /k?retention", "PUT /k?legal-hold", "GET /k?attributes", "GET /k?torrent",
		"POST /k?restore", "PUT /k?renameObject", "PUT /k?notInventedYet", "DELETE /k?notInventedYet",
		"GET /k?partNumber=1", "GET /k?versionId=3", "DELETE /k?versionId=3", "OPTIONS /k",
		"GET ?versions", "GET ?lifecycle", "PUT ?versioning", "PUT ?policy", "DELETE ?cors", "DELETE ?tagging", "POST /",
	} {
		method, rest, _ := strings.Cut(line, " ")
		b.request(method, rest).do().wantError(501, "NotImplemented")
	}
	b.request("PUT", "/k?partNumber=1").do().wantError(400, "InvalidArgument")
	b.request("PUT", "/k?tagging&acl").do().wantError(400, "InvalidArgument")
	b.request("PATCH", "/k").do().wantError(405, "MethodNotAllowed")
	b.request("GET", "/k?versionId=null&v=2&fresh").do().want(200, digits)
}

func TestHeaderThatAsksForAMissingFeatureIsRefused(t *testing.T) {
	b := newBucket(t)
	b.put("k", digits)
	for _, header := range []string{
		"X-Amz-Server-Side-Encryption: AES256", "X-Amz-Server-Side-Encryption-Customer-Algorithm: AES256",
		"X-Amz-Object-Lock-Mode: COMPLIANCE", "X-Amz-Bucket-Object-Lock-Enabled: true",
		"X-Amz-Acl: public-read", "X-Amz-Grant-Read: id=someone", "X-Amz-Storage-Class: GLACIER",
		"X-Amz-Write-Offset-Bytes: 10", "X-Amz-Checksum-Xxhash64: AAAAAAAAAAA=", "X-Amz-Website-Redirect-Location: /other",
		"X-Amz-Copy-Source: " + b.name + "/other?versionId=3",
	} {
		b.request("PUT", "/k", header).do().wantError(501, "NotImplemented")
	}
	b.request("PUT", "/k", "X-Amz-Expected-Bucket-Owner: someone").do().wantError(403, "AccessDenied")
	b.wantObject("k", digits)
	b.request("PUT", "/k", "X-Amz-Acl: private", "X-Amz-Storage-Class: STANDARD", "X-Amz-Expected-Bucket-Owner: root").do().want(200)
}

func TestSignatureVersion2IsRefusedAsUnsupported(t *testing.T) {
	b := newBucket(t)
	b.request("GET", "", "Authorization: AWS "+accessKey+":c2ln").send().wantError(501, "NotImplemented")
	b.request("GET", "?AWSAccessKeyId="+accessKey+"&Expires=1&Signature=c2ln").send().wantError(501, "NotImplemented")
}
