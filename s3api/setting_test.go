package s3api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// element wraps content in the named elements, outermost first.
func element(names, content string) string {
	name, rest, nested := strings.Cut(names, ">")
	if nested {
		content = element(rest, content)
	}
	return "<" + name + ">" + content + "</" + name + ">"
}

func TestUnsetSettingsReadAsUnsetAndUnbuiltOnesAreRefused(t *testing.T) {
	b := newBucket(t)
	b.put("k", "v")
	for target, fragment := range map[string]string{
		"?versioning":     `"></VersioningConfiguration>`,
		"/k?tagging":      "<TagSet></TagSet>",
		"?requestPayment": "<Payer>BucketOwner</Payer>",
		"?accelerate":     `"></AccelerateConfiguration>`,
		"?logging":        `"></BucketLoggingStatus>`,
		"?notification":   `"></NotificationConfiguration>`,
	} {
		b.request("GET", target).do().want(200, fragment)
	}
	for target, code := range map[string]string{
		"?object-lock": "ObjectLockConfigurationNotFoundError",
		"?policy":      "NoSuchBucketPolicy",
		"?cors":        "NoSuchCORSConfiguration",
		"?tagging":     "NoSuchTagSet",
		"?lifecycle":   "NoSuchLifecycleConfiguration",
		"?encryption":  "ServerSideEncryptionConfigurationNotFoundError",
		"?replication": "ReplicationConfigurationNotFoundError",
	} {
		b.request("GET", target).do().wantError(404, code)
	}
	b.request("GET", "/k?torrent").do().wantError(501, "NotImplemented")
	for _, target := range []string{"/k?restore", "?logging", "?replication", "?accelerate"} {
		b.request("PUT", target).with("other").do().wantError(501, "NotImplemented")
	}
	b.wantObject("k", "v")
}

func TestOnlyTheOwnerPays(t *testing.T) {
	b := newBucket(t)
	put := func(payer string) reply {
		return b.request("PUT", "?requestPayment").with(element("RequestPaymentConfiguration>Payer", payer)).do()
	}
	put("BucketOwner").want(200)
	put("Requester").wantError(501, "NotImplemented")
	put("Nobody").wantError(400, "MalformedXML")
}

func TestVersioningIsEnabledAndSuspended(t *testing.T) {
	b := newBucket(t)
	put := func(content string) reply {
		return b.request("PUT", "?versioning").with(element("VersioningConfiguration", content)).do()
	}
	for _, status := range []string{element("Status", "Enabled"), element("Status", "Suspended")} {
		put(status + element("MfaDelete", "Disabled")).want(200)
		b.request("GET", "?versioning").do().want(200, status)
	}
	put("").wantError(400, "IllegalVersioningConfigurationException")
	put(element("Status", "enabled")).wantError(400, "MalformedXML")
	put(element("Status", "Enabled")+element("MfaDelete", "Enabled")).wantError(501, "NotImplemented")
	b.request("GET", "?versioning").do().want(200, "Suspended")
}

func TestDefaultEncryptionAppliesToLaterWrites(t *testing.T) {
	b := newBucket(t)
	put := func(algorithm string) reply {
		const path = "ServerSideEncryptionConfiguration>Rule>ApplyServerSideEncryptionByDefault>SSEAlgorithm"
		return b.request("PUT", "?encryption").with(element(path, algorithm)).do()
	}
	put("aws:kms").wantError(501, "NotImplemented")
	put("ROT13").wantError(400, "MalformedXML")
	put("AES256").want(200)
	b.request("GET", "?encryption").do().want(200, element("SSEAlgorithm", "AES256"))
	b.put("sealed", "v")
	b.request("DELETE", "?encryption").do().want(204)
	b.put("clear", "v")
	equal(t, "sealed", b.wantObject("sealed", "v").ServerSideEncryption, types.ServerSideEncryptionAes256)
	equal(t, "clear", b.wantObject("clear", "v").ServerSideEncryption, "")
}

func TestBucketTags(t *testing.T) {
	b := newBucket(t)
	put := func(tags ...types.Tag) error {
		_, err := b.PutBucketTagging(t.Context(), &s3.PutBucketTaggingInput{Bucket: &b.name, Tagging: &types.Tagging{TagSet: tags}})
		return err
	}
	var tags []types.Tag
	for i := range 51 {
		tags = append(tags, types.Tag{Key: new(fmt.Sprint("key ", i)), Value: new("<é>")})
	}
	check(t, put(tags[:50]...))
	wantCode(t, put(tags...), "InvalidTag")
	wantCode(t, put(tags[0], tags[0]), "InvalidTag")
	wantCode(t, put(types.Tag{Key: new("aws:x"), Value: new("")}), "InvalidTag")
	wantCode(t, put(types.Tag{Key: new("k"), Value: new(strings.Repeat("v", 257))}), "InvalidTag")

	out, err := b.GetBucketTagging(t.Context(), &s3.GetBucketTaggingInput{Bucket: &b.name})
	check(t, err)
	equal(t, "tags", len(out.TagSet), 50)
	equal(t, "value", *out.TagSet[49].Value, "<é>")
	b.request("DELETE", "?tagging").do().want(204)
	b.request("GET", "?tagging").do().wantError(404, "NoSuchTagSet")
}
