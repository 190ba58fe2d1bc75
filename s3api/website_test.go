package s3api_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

func TestWebsiteRedirectsReadBackAsWritten(t *testing.T) {
	b := newBucket(t)
	for _, want := range []types.WebsiteConfiguration{
		{RedirectAllRequestsTo: &types.RedirectAllRequestsTo{HostName: new("example.com"), Protocol: types.ProtocolHttps}},
		{IndexDocument: &types.IndexDocument{Suffix: new("index.html")}, RoutingRules: []types.RoutingRule{
			{Condition: &types.Condition{KeyPrefixEquals: new("a&b/")}, Redirect: &types.Redirect{ReplaceKeyPrefixWith: new("")}},
			{Condition: &types.Condition{HttpErrorCodeReturnedEquals: new("404")}, Redirect: &types.Redirect{ReplaceKeyWith: new("k")}},
			{Redirect: &types.Redirect{HostName: new("example.com"), Protocol: types.ProtocolHttp, HttpRedirectCode: new("307")}},
		}},
	} {
		_, err := b.PutBucketWebsite(t.Context(), &s3.PutBucketWebsiteInput{Bucket: &b.name, WebsiteConfiguration: &want})
		check(t, err)
		out, err := b.GetBucketWebsite(t.Context(), &s3.GetBucketWebsiteInput{Bucket: &b.name})
		check(t, err)
		got := types.WebsiteConfiguration{RedirectAllRequestsTo: out.RedirectAllRequestsTo, IndexDocument: out.IndexDocument, RoutingRules: out.RoutingRules}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestFaultyWebsiteRedirectsAreRefused(t *testing.T) {
	const index, host = "<IndexDocument><Suffix>i</Suffix></IndexDocument>", "<HostName>example.com</HostName>"
	b := newBucket(t)
	put := func(inner string) reply {
		return b.request("PUT", "?website").with("<WebsiteConfiguration>" + inner + "</WebsiteConfiguration>").do()
	}
	put("<RedirectAllRequestsTo/>").wantError(400, "InvalidArgument")
	put(index+"<RedirectAllRequestsTo>"+host+"</RedirectAllRequestsTo>").wantError(400, "InvalidArgument")
	const redirect = "<Redirect>" + host + "</Redirect>"
	for _, rule := range []string{
		"",
		"<Condition/>" + redirect,
		"<Condition><HttpErrorCodeReturnedEquals>200</HttpErrorCodeReturnedEquals></Condition>" + redirect,
		"<Redirect><HttpRedirectCode>200</HttpRedirectCode></Redirect>",
		"<Redirect><Protocol>javascript</Protocol></Redirect>",
		"<Redirect><HostName>a&#13;&#10;b</HostName></Redirect>",
		"<Redirect><HostName>https://example.com</HostName></Redirect>",
		"<Redirect><ReplaceKeyWith>a</ReplaceKeyWith><ReplaceKeyPrefixWith>b</ReplaceKeyPrefixWith></Redirect>",
		redirect + strings.Repeat("</RoutingRule><RoutingRule>"+redirect, 50),
	} {
		put(index+"<RoutingRules><RoutingRule>"+rule+"</RoutingRule></RoutingRules>").wantError(400, "InvalidRequest")
	}
	b.request("GET", "?website").do().wantError(404, "NoSuchWebsiteConfiguration")
}
