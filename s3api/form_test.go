package s3api_test

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"
	"time"
)

// form is what a page posts. Its policy allows its fields exactly as they are
// when it is signed.
type form struct {
	b          *bucket
	fields     []string // names and values in turn
	conditions []string
	lifetime   time.Duration
}

func (b *bucket) form(fields ...string) *form {
	return (&form{b: b, lifetime: time.Hour}).allow(fmt.Sprintf(`{"bucket": %q}`, b.name)).fixed(fields...)
}

// fixed adds fields, and conditions that they stay as they are.
func (f *form) fixed(fields ...string) *form {
	for i := 0; i < len(fields); i += 2 {
		f.allow(fmt.Sprintf(`{%q: %q}`, fields[i], fields[i+1]))
	}
	return f.add(fields...)
}

func (f *form) add(fields ...string) *form {
	f.fields = append(f.fields, fields...)
	return f
}

func (f *form) allow(conditions ...string) *form {
	f.conditions = append(f.conditions, conditions...)
	return f
}

func (f *form) policy() string {
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, `{"expiration": %q, "conditions": [%s]}`,
		time.Now().Add(f.lifetime).UTC().Format(time.RFC3339), strings.Join(f.conditions, ",")))
}

func keyedHash(algorithm func() hash.Hash, key []byte, text string) []byte {
	mac := hmac.New(algorithm, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

func signatureV2(secret, text string) string {
	return base64.StdEncoding.EncodeToString(keyedHash(sha1.New, []byte(secret), text))
}

func (f *form) signV2(key, secret string) *form {
	policy := f.policy()
	return f.add("AWSAccessKeyId", key, "policy", policy, "signature", signatureV2(secret, policy))
}

func (f *form) signV4(key, secret string) *form {
	stamp := time.Now().UTC().Format("20060102T150405Z")
	scope := stamp[:8] + "/auto/s3/aws4_request"
	policy := f.fixed("X-Amz-Algorithm", "AWS4-HMAC-SHA256", "X-Amz-Credential", key+"/"+scope, "X-Amz-Date", stamp).policy()
	signature := []byte("AWS4" + secret)
	for _, step := range append(strings.Split(scope, "/"), policy) {
		signature = keyedHash(sha256.New, signature, step)
	}
	return f.add("Policy", policy, "X-Amz-Signature", hex.EncodeToString(signature))
}

func (f *form) signed() *form { return f.signV4(accessKey, secretKey) }

// request ends with a submit button's field, as a real page's does.
func (f *form) request(file string, headers ...string) *request {
	const part = "--edge\r\nContent-Disposition: form-data; name=%q%s\r\n\r\n%s\r\n"
	var body strings.Builder
	for i := 0; i < len(f.fields); i += 2 {
		fmt.Fprintf(&body, part, f.fields[i], "", f.fields[i+1])
	}
	fmt.Fprintf(&body, part, "file", `; filename="C:\Photos\my cat.png"`, file)
	fmt.Fprintf(&body, part+"--edge--\r\n", "submit", "", "Upload")
	return f.b.request("POST", "", append(headers, "Content-Type: multipart/form-data; boundary=edge")...).with(body.String())
}

func (f *form) post(file string, headers ...string) reply {
	f.b.t.Helper()
	return f.request(file, headers...).send()
}
