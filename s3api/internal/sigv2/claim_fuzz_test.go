package sigv2

import (
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/uri"
)

func FuzzNoClaimPassesWithoutTheSecret(f *testing.F) {
	f.Add("AWS K:c2ln", "Fri, 24 May 2013 00:00:00 +0000", "/bucket", "AWSAccessKeyId=K&Signature=c2ln&Expires=9999999999")
	f.Add("AWS :", "", "", "AWSAccessKeyId=K&Signature=+&Expires=-9223372036854775808")
	now := time.Date(2013, 5, 24, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, authorization, date, path, query string) {
		params, _ := uri.ParseQuery(query)
		r := Request{Method: "GET", Header: web.Header{{Name: "x-amz-date", Value: date}}, Resource: path, Subresources: params}
		refused := func(c Claim, err error) bool { return err != nil || c.AccessKey != "" && c.Verify("secret", r) != nil }
		if !refused(FromHeader(r.Header, authorization, now)) || !refused(FromQuery(params, now)) {
			t.Error("accepted")
		}
	})
}
