package s3api_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/s3api"
)

func TestEveryOperationRefusesAnAnonymousCaller(t *testing.T) {
	refuses(newBucket(t), user{})
}

func TestEveryOperationRefusesAStrangersKey(t *testing.T) {
	refuses(newBucket(t), newUser(t, adminapi.KeySpec{}), "ListBuckets", "CreateBucket")
}

func TestEveryOperationRefusesAKeyForAnotherBucket(t *testing.T) {
	b := newBucket(t)
	b.setPolicy(`"Effect": "Allow", "Principal": "*", "Action": "*", "Resource": ["ARN", "ARN/*"]`)
	refuses(b, newUser(t, adminapi.KeySpec{User: "root", Buckets: []string{"another"}}), "ListBuckets")
}

func TestEveryWriteRefusesAReadOnlyKey(t *testing.T) {
	var reads []string
	for _, route := range s3api.Routes() {
		if route.Method == "GET" || route.Method == "HEAD" {
			reads = append(reads, route.Name)
		}
	}
	refuses(newBucket(t), newUser(t, adminapi.KeySpec{User: "root", ReadOnly: true}), reads...)
}

func TestPublicBucketAllowsAnonymousReadsAndNothingElse(t *testing.T) {
	b := newBucket(t)
	b.makePublic()
	refuses(b, user{}, "GetObject", "HeadObject", "GetObjectAttributes")
	b.request("GET", "/k").send().want(200, digits)
	b.request("HEAD", "/k").send().want(200)
	b.request("GET", "/missing").send().wantError(404, "NoSuchKey")
	b.request("GET", "/k?response-content-type=text%2Fhtml").send().wantError(400, "InvalidRequest")
}

// refuses walks the table, and sends each operation as u.
func refuses(b *bucket, u user, except ...string) {
	b.t.Helper()
	b.put("k", digits)
	upload := b.startUpload("k", "")
	for _, route := range s3api.Routes() {
		if slices.Contains(except, route.Name) {
			continue
		}
		got := u.attempt(b, route, upload.id)
		if got.status != 403 || route.Method != "HEAD" && !strings.Contains(got.body, "<Code>AccessDenied<") {
			b.t.Errorf("%s: got %d %s", route.Name, got.status, got.body)
		}
	}
	b.wantObject("k", digits)
	b.request("GET", upload.target()).do().want(200)
}

func (u user) attempt(b *bucket, route s3api.Route, uploadID string) reply {
	b.t.Helper()
	if route.Name == "PostObject" {
		form := b.form("key", "k")
		if u.name != "" {
			form.signV4(u.key, u.secret)
		}
		return form.post("x")
	}
	r := b.request(route.Method, "")
	if route.OnObject {
		r.target += "/k"
	} else if !route.OnBucket {
		r.target = "/"
	}
	queries := map[string]string{"": "", "list-type": "?list-type=2", "uploadId": "?partNumber=1&uploadId=" + uploadID}
	query, ok := queries[route.Subresource]
	if !ok {
		query = "?" + route.Subresource
	}
	r.target += query
	if route.Copy {
		r.header.Set("X-Amz-Copy-Source", b.name+"/k")
	}
	return u.do(r)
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
		"GET /k?torrent", "POST /k?restore", "PUT /k?renameObject", "PUT /k?notInventedYet", "DELETE /k?notInventedYet",
		"DELETE /k?acl", "GET ?inventory", "PUT ?replication", "DELETE ?metrics",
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
		"X-Amz-Storage-Class: GLACIER", "X-Amz-Write-Offset-Bytes: 10", "X-Amz-Checksum-Xxhash64: AAAAAAAAAAA=",
	} {
		b.request("PUT", "/k", header).do().wantError(501, "NotImplemented")
	}
	b.request("PUT", "/k", "X-Amz-Expected-Bucket-Owner: someone").do().wantError(403, "AccessDenied")
	b.wantObject("k", digits)
	b.request("PUT", "/k", "X-Amz-Acl: private", "X-Amz-Storage-Class: STANDARD", "X-Amz-Expected-Bucket-Owner: root").do().want(200)
}

func TestTheManualListsEveryOperation(t *testing.T) {
	manual, err := os.ReadFile("../docs/s3.md")
	check(t, err)
	words := strings.FieldsFunc(string(manual), func(r rune) bool { return r == ' ' || r == ',' })
	for _, route := range s3api.Routes() {
		if !slices.Contains(words, route.Name) {
			t.Errorf("docs/s3.md does not list %s", route.Name)
		}
	}
}
