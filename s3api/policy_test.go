package s3api_test

import (
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

const anyPut = `"Action": "s3:PutObject", "Resource": "ARN/*"`

func TestDenyOfACopySourceHoldsForEverySpelling(t *testing.T) {
	b := newBucket(t)
	b.fill("top secret", "top+secret")
	b.setPolicy(denyAnyone + anyPut + `, "Condition": {"StringEquals": {"s3:x-amz-copy-source": "` + b.name + `/top secret"}}`)
	for _, key := range []string{"top%20secret", "top+secret", "top%20secret?versionId=null"} {
		b.request("PUT", "/copy", "X-Amz-Copy-Source: /"+b.name+"/"+key).do().wantError(403, "AccessDenied")
	}
	b.request("PUT", "/copy", "X-Amz-Copy-Source: "+b.name+"/top%2Bsecret").do().want(200)
}

func TestGrantHeaderHasOneSpelling(t *testing.T) {
	b := newBucket(t)
	b.setPolicy(denyAnyone + anyPut + `, "Condition": {"Null": {"s3:x-amz-grant-full-control": false}}`)
	const everyone = ": uri=http://acs.amazonaws.com/groups/global/AllUsers"
	b.request("PUT", "/k", "X-Amz-Grant-Full-Control"+everyone).do().wantError(403, "AccessDenied")
	b.request("PUT", "/k", "X-Amz-Grant-Full_Control"+everyone).do().wantError(400, "InvalidArgument")
	b.wantKeys()
}

func TestSharingWhatOneWritesNeedsTheRightToSetACLs(t *testing.T) {
	b := newBucket(t)
	ann := newUser(t, adminapi.KeySpec{})
	publish := func(u user) reply { return u.do(b.request("PUT", "/k", "X-Amz-Acl: public-read")) }
	b.setPolicy(allowAnyone + anyPut)
	for _, u := range []user{{}, ann} {
		publish(u).wantError(403, "AccessDenied")
		u.do(b.request("PUT", "/k", "X-Amz-Acl: private")).want(200)
		u.do(b.request("PUT", "/k", "X-Amz-Acl: bucket-owner-full-control")).want(200)
	}
	b.form("key", "k", "acl", "public-read").post("hello").wantError(403, "AccessDenied")
	b.request("GET", "/k").send().want(403)

	b.setPolicy(allowAnyone + `"Action": ["s3:PutObject", "s3:PutObjectAcl"], "Resource": "ARN/*"`)
	publish(ann).want(200)
	b.request("DELETE", "?policy").do().want(204)
	b.request("PUT", "?acl", "X-Amz-Acl: public-read-write").do().want(200)
	publish(user{}).want(200)
}

func TestPolicyKnowsHowAFormWasSigned(t *testing.T) {
	b := newBucket(t)
	b.setPolicy(
		denyAnyone+anyPut+`, "Condition": {"StringNotEquals": {"s3:signatureversion": "AWS4-HMAC-SHA256"}}`,
		denyAnyone+anyPut+`, "Condition": {"Null": {"s3:signatureAge": true}}`,
	)
	b.form("key", "k").signed().post("hello").want(204)
	b.form("key", "k", "x-amz-algorithm", "AWS4-HMAC-SHA256", "x-amz-date", "20300101T000000Z").
		signV2(accessKey, secretKey).post("hello").wantError(403, "AccessDenied")
}

func TestTagsThatACopyIgnoresMeetNoCondition(t *testing.T) {
	b := newBucket(t)
	b.put("k", digits)
	b.setPolicy(denyAnyone + anyPut + `, "Condition": {"StringNotEquals": {"s3:RequestObjectTag/team": "red"}}`)
	copyAs := func(directive string) reply {
		return b.request("PUT", "/copy", "X-Amz-Copy-Source: "+b.name+"/k", "X-Amz-Tagging: team=red", "X-Amz-Tagging-Directive: "+directive).do()
	}
	copyAs("COPY").wantError(403, "AccessDenied")
	copyAs("REPLACE").want(200)
}

func TestACopyKeepsItsTagsOrIsRefused(t *testing.T) {
	withAndWithoutScript(t, func(t *testing.T, b *bucket) {
		b.request("PUT", "/tagged", "X-Amz-Tagging: team=red").with(digits).do().want(200)
		b.put("plain", digits)
		ann := newUser(t, adminapi.KeySpec{})
		allow := func(also string) {
			b.setPolicy(allowAnyone + `"Action": ["s3:GetObject", "s3:GetObjectVersion", "s3:PutObject", ` + also + `], "Resource": "ARN/*"`)
		}
		copyOf := func(source string, headers ...string) reply {
			return ann.do(b.request("PUT", "/copy", append(headers, "X-Amz-Copy-Source: "+b.name+"/"+source)...))
		}
		for _, half := range []string{`"s3:GetObjectTagging"`, `"s3:PutObjectTagging"`} {
			allow(half)
			copyOf("tagged").want(403, "copying tags needs")
			copyOf("tagged", "X-Amz-Tagging-Directive: REPLACE").want(200)
			copyOf("plain").want(200)
		}
		allow(`"s3:GetObjectTagging", "s3:PutObjectTagging"`)
		copyOf("tagged?versionId=null").want(403, "s3:GetObjectVersionTagging")
		copyOf("tagged").want(200)
		b.request("GET", "/copy?tagging").do().want(200, "<Value>red</Value>")
	})
}

func TestAllowOfOneVersionHoldsInABatch(t *testing.T) {
	withAndWithoutScript(t, func(_ *testing.T, b *bucket) {
		b.switchVersioning("Enabled")
		allowed, kept := b.writeVersion("k", "old"), b.writeVersion("k", "new")
		b.setPolicy(allowAnyone + `"Action": "s3:DeleteObjectVersion", "Resource": "ARN/*",
			"Condition": {"StringEquals": {"s3:VersionId": "` + allowed + `"}}`)
		entry := func(id string) string { return "<Key>k</Key><VersionId>" + id + "</VersionId>" }
		batch := "<Delete><Object>" + entry(allowed) + "</Object><Object>" + entry(kept) + "</Object><Object><Key>k</Key></Object></Delete>"
		newUser(b.t, adminapi.KeySpec{}).do(b.request("POST", "?delete").with(batch)).
			want(200, "<Deleted>"+entry(allowed), "<Error>"+entry(kept)+"<Code>AccessDenied", "<Error><Key>k</Key><Code>AccessDenied")
		b.request("GET", "/k?versionId="+allowed).do().want(404)
		b.request("GET", "/k").do().want(200, "new")
	})
}

func TestDenyOfAttributesHolds(t *testing.T) {
	b := newBucket(t)
	b.put("k", digits)
	b.setPolicy(denyAnyone + `"Action": "s3:GetObject*Attributes", "Resource": "ARN/*"`)
	for _, rest := range []string{"/k?attributes", "/k?attributes&versionId=null"} {
		b.request("GET", rest, "X-Amz-Object-Attributes: ETag").do().wantError(403, "AccessDenied")
	}
	b.wantObject("k", digits)
}

func TestBlockOfPublicPoliciesKeepsABucketFromBeingOpened(t *testing.T) {
	b := newBucket(t)
	b.put("k", digits)
	b.request("PUT", "?publicAccessBlock").
		with("<PublicAccessBlockConfiguration><BlockPublicPolicy>true</BlockPublicPolicy></PublicAccessBlockConfiguration>").do().want(200)
	if _, err := admin.SetPublic(t.Context(), b.name, true); err == nil {
		t.Error("the bucket was made public")
	}
	b.request("GET", "/k").send().want(403)
	_, err := admin.SetPublic(t.Context(), b.name, false)
	check(t, err)
}
