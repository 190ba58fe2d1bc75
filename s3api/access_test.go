package s3api_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

// user sends requests with a key of its own. The zero user is anonymous.
type user struct{ name, key, secret string }

func newUser(t *testing.T, spec adminapi.KeySpec) user {
	t.Helper()
	spec.User = cmp.Or(spec.User, fmt.Sprintf("user-%d", bucketsMade.Add(1)))
	key, err := admin.CreateKey(t.Context(), spec)
	check(t, err)
	return user{key.User, key.AccessKey, key.SecretKey}
}

func (u user) do(r *request) reply {
	r.t.Helper()
	if u.name == "" {
		return r.send()
	}
	r.access, r.secret = u.key, u.secret
	return r.do()
}

// putPolicy takes the members of each statement, with ARN for the bucket's.
func (b *bucket) putPolicy(statements ...string) reply {
	b.t.Helper()
	text := `{"Version": "2012-10-17", "Statement": [{` + strings.Join(statements, "}, {") + `}]}`
	return b.request("PUT", "?policy").with(strings.ReplaceAll(text, "ARN", "arn:aws:s3:::"+b.name)).do()
}

func (b *bucket) setPolicy(statements ...string) {
	b.t.Helper()
	b.putPolicy(statements...).want(204)
}

const (
	allowAnyone = `"Effect": "Allow", "Principal": "*", `
	denyAnyone  = `"Effect": "Deny", "Principal": "*", `
	publicRead  = allowAnyone + `"Action": "s3:GetObject", "Resource": "ARN/*"`
)

func TestKeyForRootsBucketUsesItUntilRevoked(t *testing.T) {
	b := newBucket(t)
	app := newUser(t, adminapi.KeySpec{Buckets: []string{b.name}})
	app.do(b.request("PUT", "")).want(200)
	app.do(b.request("PUT", "/k").with(digits)).want(200)
	app.do(b.request("GET", "?list-type=2")).want(200, "<Key>k<")
	app.do(b.request("GET", "/missing")).want(404)
	app.do(b.request("PUT", "?acl", "X-Amz-Acl: public-read")).want(403)
	list := b.request("GET", "")
	list.target = "/"
	equal(t, "buckets", strings.Count(app.do(list).want(200, "<Name>"+b.name+"<").body, "<Name>"), 1)

	_, err := admin.RevokeKey(t.Context(), app.key)
	check(t, err)
	app.do(b.request("GET", "/k")).wantError(403, "InvalidAccessKeyId")
}

func TestPolicyGivesEachUserAFolder(t *testing.T) {
	b := newBucket(t)
	ann := newUser(t, adminapi.KeySpec{})
	b.fill("bob/k", ann.name+"/old")
	b.setPolicy(
		allowAnyone+`"Action": "s3:*Object", "Resource": "ARN/${aws:username}/*"`,
		allowAnyone+`"Action": "s3:ListBucket", "Resource": "ARN", "Condition": {"StringLike": {"s3:prefix": "${aws:username}/*"}}`,
	)
	home := "/" + ann.name
	ann.do(b.request("PUT", home+"/k").with(digits)).want(200)
	ann.do(b.request("PUT", home+"/k", "X-Amz-Tagging: a=b")).want(403)
	ann.do(b.request("GET", home+"/k")).want(200, digits)
	ann.do(b.request("GET", home+"/missing")).want(404)
	ann.do(b.request("GET", "?prefix="+ann.name+"%2F")).want(200)
	for _, rest := range []string{"/bob/k", "/bob/missing", "", "?prefix=bob%2F", home + "/old?versionId=null"} {
		ann.do(b.request("GET", rest)).want(403)
	}
	ann.do(b.request("PUT", home+"/copy", "X-Amz-Copy-Source: "+b.name+"/bob/k")).want(403)
	ann.do(b.request("POST", "?delete").with("<Delete><Object><Key>bob/k</Key></Object><Object><Key>"+ann.name+"/old</Key></Object></Delete>")).
		want(200, "<Code>AccessDenied<", "<Deleted>")
	b.wantKeys("bob/k", ann.name+"/k")
}

func TestMissingKeyIsHiddenFromThoseWhoCannotList(t *testing.T) {
	b := newBucket(t)
	b.setPolicy(publicRead)
	b.request("GET", "/missing").send().wantError(403, "AccessDenied")
	b.request("PUT", "?acl", "X-Amz-Acl: public-read").do().want(200)
	b.request("GET", "/missing").send().wantError(404, "NoSuchKey")
}

func TestDenyBindsRootButCannotLockItOut(t *testing.T) {
	b := newBucket(t)
	b.setPolicy(denyAnyone + `"Action": "*", "Resource": ["ARN", "ARN/*"]`)
	b.request("PUT", "/k").do().want(403)
	b.putPolicy(publicRead+`, "Condition": {"Bool": {"aws:Sunny": true}}`).wantError(400, "MalformedPolicy").want(400, "aws:Sunny")
	b.request("GET", "?policy").do().want(200, `"Deny"`)
	b.request("DELETE", "?policy").do().want(204)
	b.request("PUT", "/k").do().want(200)
}

func TestPolicyJudgesTagsInABodyAndOnAnObject(t *testing.T) {
	b := newBucket(t)
	b.put("k", digits)
	b.setPolicy(
		publicRead+`, "Condition": {"StringEquals": {"s3:ExistingObjectTag/state": "final"}}`,
		allowAnyone+`"Action": "s3:PutObjectTagging", "Resource": "ARN/*", "Condition": {"StringEquals": {"s3:RequestObjectTag/state": "draft"}}`,
	)
	tag := func(state string) *request {
		return b.request("PUT", "/k?tagging", "X-Amz-Tagging: state=draft").
			with("<Tagging><TagSet><Tag><Key>state</Key><Value>" + state + "</Value></Tag></TagSet></Tagging>")
	}
	tag("draft").send().want(200)
	tag("final").send().want(403)
	b.request("GET", "/k").send().want(403)
	tag("final").do().want(200)
	b.request("GET", "/k").send().want(200)
}

func TestConditionOnAWritesHeadersIsJudgedWhenItsUploadBegins(t *testing.T) {
	for _, script := range []string{"", "export default { fetch: request => fetch(request) }"} {
		t.Run(fmt.Sprint("scripted=", script != ""), func(t *testing.T) {
			b := newBucket(t)
			if script != "" {
				b.attach(script)
			}
			b.setPolicy(denyAnyone + `"Action": "s3:PutObject", "Resource": "ARN/*", "Condition": {"Null": {"s3:x-amz-acl": true}}`)
			b.request("POST", "/k?uploads").do().want(403)
			_, id, _ := strings.Cut(b.request("POST", "/k?uploads", "X-Amz-Acl: public-read").do().want(200).body, "<UploadId>")
			id, _, _ = strings.Cut(id, "<")
			etag := b.request("PUT", "/k?partNumber=1&uploadId="+id).with(digits).do().want(200).header.Get("ETag")
			b.request("POST", "/k?uploadId="+id).
				with("<CompleteMultipartUpload><Part><PartNumber>1</PartNumber><ETag>"+etag+"</ETag></Part></CompleteMultipartUpload>").
				do().want(200, "<ETag>")
			b.request("GET", "/k").send().want(200, digits)
			b.request("PUT", "/put", "X-Amz-Acl: public-read").with(digits).do().want(200)
			b.request("GET", "/put").send().want(200, digits)
		})
	}
}

func TestObjectsACLOpensThatObjectOnly(t *testing.T) {
	b := newBucket(t)
	ann := newUser(t, adminapi.KeySpec{})
	b.request("PUT", "/k", `X-Amz-Grant-Read: id="`+ann.name+`"`).with(digits).do().want(200)
	b.request("GET", "/k?acl").do().want(200, "<ID>"+ann.name+"<", "<Permission>READ<")
	ann.do(b.request("GET", "/k")).want(200, digits)
	ann.do(b.request("GET", "/k?acl")).want(403)
	b.put("k", digits)
	ann.do(b.request("GET", "/k")).want(403)

	b.request("PUT", "/k", "X-Amz-Grant-Read: id=nobody").do().wantError(400, "InvalidArgument")
	b.request("PUT", "/k", "X-Amz-Acl: secret").do().wantError(400, "InvalidArgument")
	b.request("PUT", "/k", "X-Amz-Acl: private", "X-Amz-Grant-Read: id=root").do().wantError(400, "InvalidRequest")
	b.request("PUT", "/k?acl").do().wantError(400, "MissingSecurityHeader")
	b.wantObject("k", digits)
}

func TestEnforcedOwnershipTurnsACLsOff(t *testing.T) {
	b := newBucket(t)
	b.request("PUT", "/k", "X-Amz-Acl: public-read").do().want(200)
	b.request("PUT", "?ownershipControls").
		with("<OwnershipControls><Rule><ObjectOwnership>BucketOwnerEnforced</ObjectOwnership></Rule></OwnershipControls>").do().want(200)
	b.request("GET", "/k").send().want(403)
	b.request("PUT", "/k", "X-Amz-Acl: public-read").do().wantError(400, "AccessControlListNotSupported")
	b.request("DELETE", "?ownershipControls").do().want(204)
	b.request("GET", "/k").send().want(200)
}

func TestPublicAccessBlockClosesEveryWayOfBeingPublic(t *testing.T) {
	b := newBucket(t)
	b.makePublic()
	b.setPolicy(publicRead)
	b.request("PUT", "/k", "X-Amz-Acl: public-read").do().want(200)
	b.request("GET", "?policyStatus").do().want(200, "<IsPublic>true<")
	b.request("PUT", "?publicAccessBlock").with(`<PublicAccessBlockConfiguration>
		<BlockPublicAcls>true</BlockPublicAcls><IgnorePublicAcls>true</IgnorePublicAcls>
		<BlockPublicPolicy>true</BlockPublicPolicy><RestrictPublicBuckets>true</RestrictPublicBuckets>
	</PublicAccessBlockConfiguration>`).do().want(200)
	b.request("GET", "/k").send().want(403)
	b.request("PUT", "/k?acl", "X-Amz-Acl: public-read").do().want(403)
	b.putPolicy(publicRead).want(403)
	b.request("DELETE", "?publicAccessBlock").do().want(204)
	b.request("GET", "/k").send().want(200)
}
