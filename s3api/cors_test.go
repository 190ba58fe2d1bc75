package s3api_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

const (
	app           = "https://app.example.com"
	fromApp       = "Origin: " + app
	allowedOrigin = "Access-Control-Allow-Origin"
)

func (b *bucket) allowOrigin(methods ...string) {
	b.t.Helper()
	_, err := b.PutBucketCors(b.t.Context(), &s3.PutBucketCorsInput{Bucket: &b.name, CORSConfiguration: &types.CORSConfiguration{
		CORSRules: []types.CORSRule{{
			ID: aws.String("app"), AllowedOrigins: []string{"https://*.example.com"}, AllowedMethods: methods,
			AllowedHeaders: []string{"X-Amz-*", "content-type"}, ExposeHeaders: []string{"ETag"}, MaxAgeSeconds: aws.Int32(0),
		}},
	}})
	check(b.t, err)
}

func TestCORSConfigurationIsKeptUntilDeleted(t *testing.T) {
	b := newBucket(t)
	b.request("GET", "?cors").do().wantError(404, "NoSuchCORSConfiguration")
	b.allowOrigin("GET", "PUT")
	saved := b.request("GET", "?cors").do().want(200, "<ID>app<", "<AllowedMethod>PUT<", "<MaxAgeSeconds>0<").body

	put := func(old, with string) reply {
		return b.request("PUT", "?cors").with(strings.ReplaceAll(saved, old, with)).do()
	}
	put(">", ">\r\n").want(200)
	put("\n", "").want(200)
	put("PUT", "PATCH").wantError(400, "InvalidRequest").want(400, "PATCH")
	put("*", "*.*").wantError(400, "InvalidRequest").want(400, "more than one wildcard")
	put("ETag", "*").wantError(400, "InvalidRequest")
	put("ETag", "a&#10;b").wantError(400, "InvalidRequest")
	put("ExposeHeader", "ExposeHeaders").wantError(400, "MalformedXML")
	put("CORSRule", "Rule").wantError(400, "MalformedXML")
	equal(t, "configuration", b.request("GET", "?cors").do().body, saved)

	b.request("DELETE", "?cors").do().want(204)
	b.request("GET", "?cors", fromApp).do().wantError(404, "NoSuchCORSConfiguration").wantHeader(allowedOrigin, "")
}

func TestPreflightNeedsNoCredentialsAndARuleThatAllowsAllOfIt(t *testing.T) {
	b := newBucket(t)
	ask := func(origin, method, headers string) reply {
		return b.request("OPTIONS", "/k?X-Amz-Signature=stale", "Origin: "+origin,
			"Access-Control-Request-Method: "+method, "Access-Control-Request-Headers: "+headers).send()
	}
	ask(app, "PUT", "").wantError(403, "AccessForbidden")
	b.allowOrigin("GET", "PUT")
	ask(app, "PUT", "Content-Type,x-amz-meta-a").want(200).wantHeader(allowedOrigin, app).
		wantHeader("Access-Control-Allow-Methods", "GET, PUT").wantHeader("Access-Control-Max-Age", "0").
		wantHeader("Access-Control-Allow-Headers", "content-type, x-amz-meta-a")
	ask(app, "PUT", "content-type, range").wantError(403, "AccessForbidden").wantHeader(allowedOrigin, "")
	ask(app, "DELETE", "").wantError(403, "AccessForbidden")
	ask(app+".other.org", "PUT", "").wantError(403, "AccessForbidden")
	ask(app, "PUT", strings.Repeat("x-amz-a,", 129)).wantError(400, "BadRequest")
	ask(app, "", "").wantError(400, "BadRequest")
	ask("", "PUT", "").wantError(400, "BadRequest")
}

func TestAnAllowedOriginCanReadEveryAnswer(t *testing.T) {
	b := newBucket(t)
	b.put("k", digits)
	b.request("GET", "/k", fromApp).do().wantHeader(allowedOrigin, "").wantHeader("Vary", "")
	b.allowOrigin("GET")
	forged := b.request("GET", "/k", fromApp)
	forged.secret = "another-secret"
	for _, got := range []reply{
		b.request("GET", "/k", fromApp).do().want(200, digits),
		b.request("GET", "/k", fromApp, "If-None-Match: *").do().want(304),
		b.request("GET", "/absent", fromApp).do().want(404),
		b.request("GET", "/k", fromApp).send().want(403),
		forged.do().want(403),
	} {
		got.wantHeader(allowedOrigin, app).wantHeader("Access-Control-Expose-Headers", "ETag")
	}
	b.request("PUT", "/k", fromApp).do().want(200).wantHeader(allowedOrigin, "")
	b.request("GET", "/k").do().wantHeader(allowedOrigin, "").
		wantHeader("Vary", "Origin, Access-Control-Request-Headers, Access-Control-Request-Method")
}
