package policy

import (
	"encoding/json"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/acl"
	"github.com/ledgestore/ledge/internal/web"
)

const (
	allow     = `"Effect": "Allow", `
	anyone    = `"Principal": "*", `
	anything  = `"Action": "*", `
	anywhere  = `"Resource": "*"`
	allowsAll = allow + anyone + anything + anywhere
)

func document(statements ...string) string {
	return `{"Version": "2012-10-17", "Statement": [{` + strings.Join(statements, "}, {") + `}]}`
}

func allowIf(condition string) string {
	return document(allowsAll + `, "Condition": {` + condition + `}`)
}

func mustParse(t *testing.T, text string) *Policy {
	t.Helper()
	p, err := Parse([]byte(text), "bkt")
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return p
}

func request() *Request {
	return &Request{
		User: "ann", Action: "s3:PutObject", Scope: OnObject, Bucket: "bkt", Key: "ann/é*.txt", Now: time.Unix(1_800_000_000, 0),
		Tags: map[string]string{"Class": "open"}, Asked: web.Header{{Name: taggingHeader, Value: "a=1&b=x+y"}},
		HTTP: &web.Request{Scheme: "http", Client: netip.MustParseAddr("::ffff:192.0.2.7"), Header: web.Header{
			{Name: "x-amz-copy-source", Value: "/bkt/%73ecret"}, {Name: "user-agent", Value: strings.Repeat("a", maxFactBytes+1)},
			{Name: "authorization", Value: "AWS4-HMAC-SHA256 Credential=..."},
		}},
	}
}

func TestStatementsSelectRequests(t *testing.T) {
	const deny, arn = `"Effect": "Deny", `, `"arn:aws:s3:::`
	for text, want := range map[string]Effect{
		"\ufeff" + document(allowsAll) + "\r\n":                                                              Allow,
		document(deny+anyone+anything+anywhere, allowsAll):                                                   Deny,
		document(allow + `"Principal": {"AWS": ["bob", "arn:aws:iam::1:user/ann"]}, ` + anything + anywhere): Allow,
		document(allow + `"Principal": {"AWS": "arn:aws:iam::bob:root"}, ` + anything + anywhere):            Silent,
		document(deny + `"NotPrincipal": {"AWS": "bob"}, ` + anything + anywhere):                            Deny,
		document(deny + `"NotPrincipal": {"AWS": "ann"}, ` + anything + anywhere):                            Silent,
		document(allow + anyone + `"Action": "S3:put*", ` + anywhere):                                        Allow,
		document(allow + anyone + `"NotAction": "s3:Put*", ` + anywhere):                                     Silent,
		document(allow + anyone + anything + `"Resource": ` + arn + `bkt"`):                                  Silent,
		document(allow + anyone + anything + `"Resource": ` + arn + `bkt/${aws:username}/?${*}.*"`):          Allow,
		document(allow + anyone + anything + `"Resource": ` + arn + `bkt/ann/${*}"`):                         Silent,
		document(allow + anyone + anything + `"NotResource": ` + arn + `bkt/ANN/*"`):                         Allow,
	} {
		if got := mustParse(t, text).Evaluate(request()); got != want {
			t.Errorf("%s: got effect %d, want %d", text, got, want)
		}
	}
}

func TestConditions(t *testing.T) {
	for condition, want := range map[string]bool{
		`"StringEquals": {"aws:username": ["bob", "ann"]}`:                true,
		`"StringEquals": {"aws:username": "a*"}`:                          false,
		`"StringNotEquals": {"aws:username": ["bob", "ann"]}`:             false,
		`"StringEqualsIgnoreCase": {"AWS:UserName": "ANN"}`:               true,
		`"StringEquals": {"aws:username": "ann", "aws:userid": "bob"}`:    false,
		`"StringLike": {"aws:Referer": "*"}`:                              false,
		`"StringLikeIfExists": {"aws:Referer": "x"}`:                      true,
		`"StringNotLike": {"aws:Referer": "*"}`:                           true,
		`"StringLike": {"aws:UserAgent": "*"}`:                            false,
		`"StringLike": {"s3:x-amz-copy-source": "bkt/secret*"}`:           true,
		`"Null": {"aws:Referer": true}`:                                   true,
		`"Null": {"aws:Referer": "false"}`:                                false,
		`"Null": {"aws:username": "true"}`:                                false,
		`"Null": {"aws:username": false}`:                                 true,
		`"Bool": {"aws:SecureTransport": false}`:                          true,
		`"IpAddress": {"aws:SourceIp": "192.0.2.0/24"}`:                   true,
		`"NotIpAddress": {"aws:SourceIp": ["::1", "192.0.2.7"]}`:          false,
		`"DateLessThan": {"aws:CurrentTime": "2027-02-01"}`:               true,
		`"DateGreaterThan": {"aws:CurrentTime": 1800000000}`:              false,
		`"NumericGreaterThanEquals": {"aws:EpochTime": 1800000000}`:       true,
		`"NumericNotEquals": {"aws:EpochTime": 1800000000}`:               false,
		`"ArnLike": {"aws:PrincipalArn": "arn:aws:iam::ann:*"}`:           true,
		`"StringEquals": {"s3:authType": "REST-HEADER"}`:                  true,
		`"StringEquals": {"s3:ExistingObjectTag/Class": "open"}`:          true,
		`"StringEquals": {"s3:RequestObjectTag/b": "x y"}`:                true,
		`"ForAllValues:StringEquals": {"s3:RequestObjectTagKeys": "a"}`:   false,
		`"ForAnyValue:StringEquals": {"s3:RequestObjectTagKeys": "b"}`:    true,
		`"ForAnyValue:StringNotEquals": {"s3:RequestObjectTagKeys": "a"}`: true,
		`"ForAllValues:StringEquals": {"aws:Referer": "a"}`:               true,
	} {
		if got := mustParse(t, allowIf(condition)).Evaluate(request()) == Allow; got != want {
			t.Errorf("%s: got %t", condition, got)
		}
	}
}

func TestPolicyIsPublicUnlessItPinsTheCaller(t *testing.T) {
	for condition, want := range map[string]bool{
		``:                                     true,
		`"StringEquals": {"aws:Referer": "x"}`: true,
		`"IpAddress": {"aws:SourceIp": "10.0.0.0/8"}`:   false,
		`"IpAddress": {"aws:SourceIp": "0.0.0.0/1"}`:    true,
		`"NotIpAddress": {"aws:SourceIp": "10.0.0.1"}`:  true,
		`"StringEquals": {"aws:userid": "ann"}`:         false,
		`"StringEqualsIfExists": {"aws:userid": "ann"}`: true,
		`"StringLike": {"aws:userid": ["ann", "*"]}`:    true,
	} {
		if got := mustParse(t, allowIf(condition)).Public(); got != want {
			t.Errorf("%s: got %t", condition, got)
		}
	}
}

func faults() map[string]string {
	return map[string]string{
		"":                                 "unexpected EOF",
		"{\n\n,":                           "line 3",
		document(allowsAll) + "{}":         "one JSON object",
		strings.Repeat("[", 1000):          "nested",
		strings.Repeat(" ", MaxBytes+1):    "at most",
		`{"Version": {}, "Statement": []}`: "Version",
		`{"Statement": []}`:                "Statement",
		document(allow + allowsAll):        "twice",
		document(allowsAll + `, "Conditions": {}`):                             "Conditions",
		document(allow + anything + anywhere):                                  "Principal",
		document(allow + `"NotPrincipal": "*", ` + anything + anywhere):        "NotPrincipal",
		document(allow + `"Principal": {"AWS": "a*"}, ` + anything + anywhere): "a*",
		document(allow + anyone + `"Action": "s3:GetObjects", ` + anywhere):    "getobjects",
		document(allow + anyone + anything + `"Resource": "arn:aws:s3:::x/*"`): "bkt",
		allowIf(`"StringIs": {"aws:username": "ann"}`):                         "StringIs",
		allowIf(`"StringEquals": {"aws:Weather": "fine"}`):                     "aws:Weather",
		allowIf(`"StringEquals": {"aws:username": "${aws:Weather}"}`):          "variable",
		allowIf(`"IpAddress": {"aws:SourceIp": "10.0.0.0/33"}`):                "/33",
		allowIf(`"NumericEquals": {"s3:max-keys": "NaN"}`):                     "NaN",
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for text, want := range faults() {
		if _, err := Parse([]byte(text), "bkt"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s: got %v, want a mention of %q", text, err, want)
		}
	}
}

// FuzzParse checks that what is accepted can be stored, read back and evaluated.
func FuzzParse(f *testing.F) {
	for text := range faults() {
		f.Add([]byte(text))
	}
	f.Add([]byte(allowIf(`"ForAnyValue:StringLike": {"s3:prefix": ["${aws:username, 'x'}/*?"]}, "Null": {"aws:Referer": true}`)))
	f.Fuzz(func(t *testing.T, text []byte) {
		p, err := Parse(text, "bkt")
		if err != nil {
			return
		}
		var back Settings
		stored, err := json.Marshal(Settings{Policy: p, ACL: acl.List{}})
		if err == nil {
			err = json.Unmarshal(stored, &back)
		}
		if err != nil || back.ACL == nil || back.Policy.String() != p.String() || back.Policy.Evaluate(request()) != p.Evaluate(request()) {
			t.Errorf("%s does not survive storage: %v", stored, err)
		}
	})
}
