package s3api_test

import (
	"strings"
	"testing"
	"time"
)

func TestFormUploadKeepsToItsLengthRangeAndAPageCanReadBothAnswers(t *testing.T) {
	b := newBucket(t)
	b.allowOrigin("POST")
	limited := func() *form { return b.form("key", "k").allow(`["content-length-range", 0, 10]`) }
	for _, f := range []*form{limited().signed(), limited().signV2(accessKey, secretKey)} {
		f.post("hello", fromApp).want(204).wantHeader(allowedOrigin, app).
			wantHeader("ETag", `"5d41402abc4b2a76b9719d911017c592"`).
			wantHeader("Location", "http://"+serverAddress+"/"+b.name+"/k")
		f.post(digits+"!", fromApp).wantError(400, "EntityTooLarge").wantHeader(allowedOrigin, app)
		b.wantObject("k", "hello")
		f.post(digits).want(204)
	}
	b.form("key", "k").allow(`["content-length-range", 6, 10]`).signed().post("hello").wantError(400, "EntityTooSmall")
	b.wantObject("k", digits)
}

func TestFormStoresItsFieldsAndNotTheHeadersOfThePost(t *testing.T) {
	b := newBucket(t)
	large := strings.Repeat(digits+"\r\n--edg", 100_000)
	b.form("Content-Type", "image/png", "X-Amz-Meta-Color", "red", "tagging",
		"<Tagging><TagSet><Tag><Key>a b</Key><Value>c+d</Value></Tag></TagSet></Tagging>").
		allow(`["starts-with", "$key", "photos/my"]`).add("key", "photos/${filename}", "x-ignore-me", "1").signed().
		post(large, "Cache-Control: max-age=0", "X-Amz-Meta-Unsigned: 1").want(204)
	b.form("key", "summed").add("x-amz-checksum-crc32", "NhCmhg==").signed().post("hello").want(204)
	b.wantObject("photos/my cat.png", large)
	b.request("HEAD", "/photos/my%20cat.png").do().wantHeader("Content-Type", "image/png").
		wantHeader("X-Amz-Meta-Color", "red").wantHeader("Cache-Control", "").wantHeader("X-Amz-Meta-Unsigned", "")
	b.request("GET", "/photos/my%20cat.png?tagging").do().want(200, "<Key>a b</Key><Value>c+d</Value>")
}

func TestFormChoosesItsAnswer(t *testing.T) {
	b := newBucket(t)
	post := func(fields ...string) reply { return b.form("key", "a b&c").fixed(fields...).signed().post("hello") }
	post("success_action_status", "200").want(200)
	post("success_action_status", "201").want(201, "<Key>a b&amp;c</Key>", "/a%20b%26c</Location>", "5d41402a")
	post("success_action_status", "404").want(204)
	post("success_action_redirect", "javascript:alert(1)").want(204)
	post("success_action_redirect", app+"/done?id=7#top").want(303).
		wantHeader("Location", app+"/done?id=7&bucket="+b.name+"&key=a%20b%26c&etag=%225d41402abc4b2a76b9719d911017c592%22#top")
}

func TestFormThatBreaksItsPolicyStoresNothing(t *testing.T) {
	b := newBucket(t)
	k := func() *form { return b.form("key", "k") }
	expired, elsewhere, anywhere := k(), k(), k()
	expired.lifetime = -time.Second
	elsewhere.conditions[0] = `{"bucket": "another"}`
	anywhere.conditions = anywhere.conditions[1:]
	image := `["starts-with", "$Content-Type", "image/"]`
	for cause, f := range map[string]*form{
		"Policy expired":             expired,
		`"$bucket", "another"`:       elsewhere.add("bucket", "another"),
		"Extra input fields: bucket": anywhere,
		"Extra input fields: acl":    k().add("acl", "public-read"),
		`"$key", "k"`:                k().add("key", "other"),
		`"$x-amz-meta-a", "1"`:       k().allow(`["eq", "$x-amz-meta-a", "1"]`),
		`"$content-type", "image/"`:  k().allow(image).add("Content-Type", "image/png, text/html"),
	} {
		f.signed().post("hello").wantError(403, "AccessDenied").want(403, cause)
	}
	k().post("hello").wantError(403, "AccessDenied")
	k().request("hello").do().wantError(403, "AccessDenied") // only the form's own signature counts
	k().signV4(accessKey, "another-secret").post("hello").wantError(403, "SignatureDoesNotMatch").want(403, "<StringToSign>")
	k().signV2(accessKey, "another-secret").post("hello").wantError(403, "SignatureDoesNotMatch")
	k().signV2("NOBODY", secretKey).post("hello").wantError(403, "InvalidAccessKeyId")
	k().add("AWSAccessKeyId", accessKey, "signature", signatureV2(secretKey, "")).post("hello").wantError(400, "InvalidArgument")
	k().allow(`["ends-with", "$key", "k"]`).signed().post("hello").wantError(400, "InvalidPolicyDocument")
	b.wantKeys()
}

func TestMalformedFormStoresNothing(t *testing.T) {
	b := newBucket(t)
	post := func(fields ...string) reply { return b.form(fields...).signed().post("hello") }
	post().wantError(400, "InvalidArgument").want(400, "named key")
	post("key", strings.Repeat("k", 1025)).wantError(400, "KeyTooLongError")
	post("key", "k", "x-amz-meta-a", "1\r\n2").wantError(400, "InvalidArgument")
	post("key", "k", "x-amz-checksum-crc32", "AAAAAA==").wantError(400, "BadDigest")
	post("key", "k", "tagging", "a=b").wantError(400, "MalformedXML")
	post("key", "k", "x-amz-meta-a", strings.Repeat("a", 10_000)).wantError(400, "MaxPostPreDataLengthExceededError")
	b.request("POST", "").with("key=k").send().wantError(412, "PreconditionFailed")

	edited := func(old, with string) reply {
		r := b.form("key", "k").signed().request("hello")
		return r.with(strings.Replace(r.body, old, with, 1)).send()
	}
	edited(`name="file"`, `name="photo"`).wantError(400, "InvalidArgument").want(400, "exactly one")
	edited(`name="submit"`, `name="file"`).wantError(400, "InvalidArgument").want(400, "exactly one")
	edited("\r\n--edge--\r\n", "").wantError(400, "MalformedPOSTRequest")
	b.wantKeys()
}

func TestScriptSeesAFormAsOnePut(t *testing.T) {
	b := newBucket(t)
	b.attach(`export default { async fetch(request) {
		if (request.method !== "PUT") return fetch(request);
		if (request.ledge.key === "refused") return new Response("no", { status: 403 });
		if (request.ledge.key === "untouched") return fetch(request);
		const seen = [new URL(request.url).pathname, request.headers.get("content-type"), await request.text()];
		return fetch(request.url, { method: "PUT", body: seen.join(" ") });
	} }`)
	post := func(key, file string) reply {
		return b.form("key", key, "Content-Type", "text/plain").allow(`["content-length-range", 1, 5]`).signed().post(file)
	}
	post("refused", "hello").wantError(403, "AccessDenied")
	for _, key := range []string{"untouched", "read"} {
		post(key, "hello").want(204)
		post(key, digits).wantError(400, "EntityTooLarge")
		post(key, "").wantError(400, "EntityTooSmall")
	}
	b.wantObject("untouched", "hello")
	b.wantObject("read", "/read text/plain hello")
	b.wantAbsent("refused")
}
