package s3api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

const (
	ruleEnabled = "<Status>Enabled</Status>"
	ruleOneDay  = "<Expiration><Days>1</Days></Expiration>"
	ruleTag     = "<Tag><Key>k</Key><Value>v</Value></Tag>"
)

func (b *bucket) putRules(rules ...string) reply {
	return b.request("PUT", "?lifecycle").with(element("LifecycleConfiguration>Rule", strings.Join(rules, "</Rule>\r\n<Rule>"))).do()
}

func TestLifecycleRulesReadBackAsWritten(t *testing.T) {
	b := newBucket(t)
	rules := []string{
		element("Prefix", "") + element("Status", "Disabled") + ruleOneDay,
		element("Filter", "") + ruleEnabled + element("Expiration>ExpiredObjectDeleteMarker", "true"),
		element("Filter>Prefix", "") + ruleEnabled + element("AbortIncompleteMultipartUpload>DaysAfterInitiation", "2"),
		element("Filter", ruleTag) + ruleEnabled + element("Expiration>Date", "2100-01-01T00:00:00.000Z"),
		element("Filter>ObjectSizeGreaterThan", "0") + ruleEnabled + ruleOneDay,
		element("Filter>And", element("Prefix", "a&amp;b")+ruleTag+element("ObjectSizeLessThan", "9")) + ruleEnabled +
			element("NoncurrentVersionExpiration", element("NoncurrentDays", "3")+element("NewerNoncurrentVersions", "100")),
	}
	for i := range rules {
		rules[i] = element("ID", fmt.Sprint(i)) + rules[i]
	}
	b.putRules(rules...).want(200)
	b.request("GET", "?lifecycle").do().want(200, element("Rule", strings.Join(rules, "</Rule><Rule>"))).
		wantHeader("x-amz-transition-default-minimum-object-size", "all_storage_classes_128K")
	b.request("DELETE", "?lifecycle").do().want(204)
	b.request("GET", "?lifecycle").do().wantError(404, "NoSuchLifecycleConfiguration")
}

func TestBadLifecycleRulesChangeNothing(t *testing.T) {
	b := newBucket(t)
	const all = "<Filter/>" + ruleEnabled
	filtered := func(filter string) string { return element("Filter", filter) + ruleEnabled + ruleOneDay }
	many := strings.Split(strings.Repeat("|"+all+ruleOneDay, 1001), "|")[1:]
	b.putRules(many[1:]...).want(200)
	b.putRules(element("ID", "good") + all + ruleOneDay).want(200)

	for code, rules := range map[string][]string{
		"MalformedXML": {
			filtered(element("prefix", "tmp/")),
			filtered(element("And>Prefx", "tmp/")),
			filtered("tmp/"),
			filtered(element("Prefix", "tmp/") + element("Prefix", "")),
			filtered(element("Prefix", "tmp/") + ruleTag),
			filtered(element("Prefix", "tmp/") + element("And", ruleTag)),
			element("Prefix", "tmp/") + filtered(""),
			ruleTag + filtered(""),
			ruleEnabled + ruleOneDay,
			"<Filter/>" + ruleOneDay,
			all + "<Expiration/>",
			all + element("Expiration>Days", "4294967297"),
			all + element("Expiration", element("Days", "1")+element("ExpiredObjectDeleteMarker", "true")),
			all + element("NoncurrentVersionExpiration>NewerNoncurrentVersions", "1"),
		},
		"InvalidArgument": {
			element("ID", strings.Repeat("x", 256)) + all + ruleOneDay,
			all + element("Expiration>Days", "0"),
			all + element("Expiration>Date", "2100-01-01T00:00:00+01:00"),
			all + element("Expiration>Date", "0001-01-01T00:00:00Z"),
			all + element("NoncurrentVersionExpiration>NoncurrentDays", "-1"),
			all + element("NoncurrentVersionExpiration", element("NoncurrentDays", "1")+element("NewerNoncurrentVersions", "101")),
			filtered(element("And", element("ObjectSizeGreaterThan", "5")+element("ObjectSizeLessThan", "5"))),
		},
		"InvalidRequest": {
			all,
			filtered(ruleTag) + element("AbortIncompleteMultipartUpload>DaysAfterInitiation", "1"),
		},
		"InvalidTag": {filtered(element("And", ruleTag+ruleTag))},
	} {
		for _, rule := range rules {
			b.putRules(rule).wantError(400, code)
		}
	}
	b.putRules(many...).wantError(400, "MalformedXML")
	b.putRules(element("ID", "x")+many[0], element("ID", "x")+many[0]).wantError(400, "InvalidArgument")
	b.putRules(all+element("Transition", element("Days", "1")+element("StorageClass", "GLACIER"))).wantError(501, "NotImplemented")
	b.request("GET", "?lifecycle").do().want(200, element("ID", "good"))
}

func TestAnswersSayWhenLifecycleWillAct(t *testing.T) {
	b := newBucket(t)
	b.putRules(element("ID", `a "b"`) + element("Prefix", "tmp/") + ruleEnabled +
		element("Expiration>Date", "2100-01-01T00:00:00Z") + element("AbortIncompleteMultipartUpload>DaysAfterInitiation", "2")).want(200)
	const want = `expiry-date="Fri, 01 Jan 2100 00:00:00 GMT", rule-id="a%20%22b%22"`
	equal(t, "put", aws.ToString(b.put("tmp/k", "v").Expiration), want)
	equal(t, "get", aws.ToString(b.wantObject("tmp/k", "v").Expiration), want)
	equal(t, "another key", aws.ToString(b.put("k", "v").Expiration), "")

	upload, err := b.CreateMultipartUpload(t.Context(), &s3.CreateMultipartUploadInput{Bucket: &b.name, Key: new("tmp/k")})
	check(t, err)
	listed, err := b.ListMultipartUploads(t.Context(), &s3.ListMultipartUploadsInput{Bucket: &b.name})
	check(t, err)
	due := listed.Uploads[0].Initiated.Truncate(24*time.Hour).AddDate(0, 0, 3).Format(http.TimeFormat)
	equal(t, "abort date", aws.ToTime(upload.AbortDate).Format(http.TimeFormat), due)
	b.request("GET", "/tmp/k?uploadId="+*upload.UploadId).do().want(200).wantHeader("x-amz-abort-date", due)
}
