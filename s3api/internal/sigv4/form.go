package sigv4

import (
	"time"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

// FromForm reads the claim in a form's fields. Its age does not matter, since
// the policy that it signs has an expiration.
func FromForm(fields web.Header) (Claim, error) {
	c := Claim{stamp: fields.Get("x-amz-date"), signature: fields.Get("x-amz-signature")}
	if algorithm := fields.Get("x-amz-algorithm"); algorithm != Algorithm {
		return c, s3err.Argument("x-amz-algorithm", algorithm, "The field x-amz-algorithm must be "+Algorithm+".")
	}
	if _, err := time.Parse(stampLayout, c.stamp); err != nil {
		return c, s3err.Argument("x-amz-date", c.stamp, "The field x-amz-date must be a time such as "+stampLayout+".")
	}
	if c.signature == "" {
		return c, s3err.Argument("x-amz-signature", "", "A signed form needs the field x-amz-signature.")
	}
	err := c.readCredential(fields.Get("x-amz-credential"), s3err.InvalidArgument)
	return c, err
}

// VerifyText checks that whoever made the claim knew secret, and signed text.
func (c *Claim) VerifyText(secret, text string) error {
	if want := derive(keyID{secret, c.day, c.region}).sign([]byte(text)); want.equals(c.signature) {
		return nil
	}
	return s3err.New(s3err.SignatureDoesNotMatch, "The signature does not match. Check the secret key, and that it signed the policy in base64.").
		With("AWSAccessKeyId", c.AccessKey).
		With("StringToSign", text).
		With("SignatureProvided", c.signature)
}
