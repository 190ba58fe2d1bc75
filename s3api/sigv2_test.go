package s3api_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"
)

func (r *request) signV2(text string) *request {
	r.header.Set("Authorization", "AWS "+r.access+":"+signatureV2(r.secret, text))
	return r
}

func TestVersion2SignsInAHeader(t *testing.T) {
	b := newBucket(t)
	date := time.Now().UTC().Format(http.TimeFormat)
	b.request("PUT", "/a%20b", "Date: "+date, "Content-Type: text/plain", "X-Amz-Meta-B: 1", "X-Amz-Meta-B: 2", "X-Amz-Meta-A: 3").with("hello").
		signV2("PUT\n\ntext/plain\n" + date + "\nx-amz-meta-a:3\nx-amz-meta-b:1,2\n/" + b.name + "/a%20b").send().want(200)
	b.wantObject("a b", "hello")

	get := func(rest string, age time.Duration, resource string) *request {
		date := time.Now().Add(-age).Format(time.RFC1123Z)
		return b.request("GET", rest, "X-Amz-Date: "+date).signV2("GET\n\n\n\nx-amz-date:" + date + "\n/" + b.name + resource)
	}
	get("?prefix=a&list-type=2", 0, "").send().want(200, "<Key>a b<")
	get("?location", 0, "/?location").send().want(200)
	get("", 20*time.Minute, "").send().wantError(403, "RequestTimeTooSkewed")
	get("/k", 0, "/k/").send().wantError(403, "SignatureDoesNotMatch").want(403, "/"+b.name+"/k</StringToSign>")
	hosted := get("", 0, "/a%20b")
	hosted.host, hosted.target = b.name+".localhost", "/a%20b"
	hosted.send().want(200, "hello")

	b.request("GET", "").signV2("").send().wantError(403, "AccessDenied")
	b.request("GET", "", "Authorization: AWS "+accessKey).send().wantError(400, "InvalidArgument")
}

func TestVersion2URLDoesOnlyWhatWasSigned(t *testing.T) {
	b := newBucket(t)
	b.put("private", digits)
	presigned := func(life time.Duration, amz, added string, headers ...string) reply {
		end := time.Now().Add(life).Unix()
		signature := signatureV2(secretKey, fmt.Sprintf("PUT\n\n\n%d\n%s/%s/k", end, amz, b.name))
		query := fmt.Sprintf("?AWSAccessKeyId=%s&Expires=%d&Signature=%s", accessKey, end, url.QueryEscape(signature))
		return b.request("PUT", "/k"+query+added, headers...).with("hello").send()
	}
	presigned(-time.Second, "", "").wantError(403, "AccessDenied").want(403, "expired")
	for _, added := range []string{"&retention", "&tagging", "&x-amz-acl=public-read", "&X-Amz-Copy-Source=" + b.name + "/private"} {
		presigned(time.Hour, "", added).wantError(403, "SignatureDoesNotMatch")
	}
	presigned(time.Hour, "", "", "X-Amz-Copy-Source: "+b.name+"/private").wantError(403, "SignatureDoesNotMatch")
	b.wantAbsent("k")
	presigned(time.Hour, "x-amz-meta-color:red\n", "&x-amz-meta-color=red").want(200)
	equal(t, "metadata", b.wantObject("k", "hello").Metadata["color"], "red")
}
