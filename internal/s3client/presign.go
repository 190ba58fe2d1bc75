package s3client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go/encoding/httpbinding"
)

// Link is a GET that anyone may make with a key's rights, for a while.
type Link struct {
	Endpoint, Bucket, Key string
	Query                 url.Values
	From                  time.Time
	Lifetime              time.Duration
}

// Presign returns the link's URL, in path style. It sends nothing.
func (l Link) Presign(ctx context.Context, accessKey, secretKey string) (string, error) {
	query := l.Query.Encode() + "&X-Amz-Expires=" + strconv.Itoa(int(l.Lifetime.Seconds()))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, l.Endpoint+httpbinding.EscapePath("/"+l.Bucket+"/"+l.Key, false)+"?"+query, nil)
	if err != nil {
		return "", err
	}
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
	key := aws.Credentials{AccessKeyID: accessKey, SecretAccessKey: secretKey}
	signed, _, err := signer.PresignHTTP(ctx, key, request, "UNSIGNED-PAYLOAD", "s3", "auto", l.From)
	return signed, err
}
