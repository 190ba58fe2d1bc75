package sigv4

import (
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/uri"
)

func FuzzNoClaimPassesWithoutTheSecret(f *testing.F) {
	const credential = "K/20130524/auto/s3/aws4_request"
	f.Add(Algorithm+" Credential="+credential+", SignedHeaders=host;x-amz-date, Signature=00", "20130524T000000Z",
		"X-Amz-Algorithm="+Algorithm+"&X-Amz-Credential="+credential+
			"&X-Amz-Date=20130524T000000Z&X-Amz-Expires=60&X-Amz-SignedHeaders=host&X-Amz-Signature=00")
	f.Add("Credential=/,SignedHeaders=;,Signature==", "Fri, 24 May 2013 00:00:00 GMT", "a=%2F&a&=")
	now := time.Date(2013, 5, 24, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, authorization, date, query string) {
		params, _ := uri.ParseQuery(query)
		r := &web.Request{Method: "GET", Host: "h", Path: "/", Header: web.Header{{Name: "x-amz-date", Value: date}}}
		refused := func(c Claim, err error) bool {
			if err != nil {
				return true
			}
			_, err = new(Verifier).Verify(c, exampleSecret, Request{Request: r, DecodedPath: "/", Params: params})
			return c.AccessKey != "" && err != nil && c.VerifyText(exampleSecret, query) != nil
		}
		fields := web.Header{
			{Name: "x-amz-algorithm", Value: Algorithm}, {Name: "x-amz-date", Value: date},
			{Name: "x-amz-credential", Value: params.Get("X-Amz-Credential")}, {Name: "x-amz-signature", Value: authorization},
		}
		if !refused(FromHeader(r, authorization, now)) || !refused(FromQuery(r, params, now)) || !refused(FromForm(fields)) {
			t.Error("accepted")
		}
	})
}
