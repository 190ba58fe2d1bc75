package s3api_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

func TestCreatingOnesOwnBucketAgainKeepsItsContents(t *testing.T) {
	b := newBucket(t)
	b.put("k", digits)
	b.request("PUT", "/").with("<CreateBucketConfiguration><LocationConstraint>auto</LocationConstraint></CreateBucketConfiguration>").
		do().want(200)
	b.wantObject("k", digits)
}

func TestBucketIsFoundUntilItIsEmptiedAndDeleted(t *testing.T) {
	b := newBucket(t)
	b.put("k", digits)
	b.request("HEAD", "").do().want(200).wantHeader("X-Amz-Bucket-Region", "us-east-1")
	location, err := b.GetBucketLocation(t.Context(), &s3.GetBucketLocationInput{Bucket: &b.name})
	check(t, err)
	equal(t, "location", location.LocationConstraint, "")

	b.request("DELETE", "").do().wantError(409, "BucketNotEmpty")
	b.request("DELETE", "/k").do().want(204)
	b.request("DELETE", "").do().want(204)
	b.request("HEAD", "").do().want(404)
	gone := b.request("GET", "/k").do().wantError(404, "NoSuchBucket").want(404, "<BucketName>"+b.name+"<")
	gone.want(404, "<RequestId>"+gone.header.Get("X-Amz-Request-Id")+"</RequestId>")
	b.request("PUT", "_UPPER").do().wantError(400, "InvalidBucketName")
}

func TestBucketsAreListedInPages(t *testing.T) {
	b := newBucket(t)
	for _, suffix := range []string{"-c", "-a", "-b"} {
		b.request("PUT", suffix).do().want(200)
	}
	var pages []string
	paginator := s3.NewListBucketsPaginator(b, &s3.ListBucketsInput{Prefix: aws.String(b.name + "-"), MaxBuckets: aws.Int32(2)})
	for paginator.HasMorePages() && len(pages) < 5 {
		page, err := paginator.NextPage(t.Context())
		check(t, err)
		var names strings.Builder
		for _, each := range page.Buckets {
			names.WriteString(strings.TrimPrefix(*each.Name, b.name))
		}
		pages = append(pages, names.String())
	}
	equal(t, "pages", strings.Join(pages, " "), "-a-b -c")
}

func TestCreatingABucketAgainNeverChangesItsSettings(t *testing.T) {
	b := newBucket(t)
	b.request("PUT", "", "X-Amz-Acl: private").do().want(200)
	b.request("PUT", "", "X-Amz-Acl: public-read").do().wantError(409, "BucketAlreadyOwnedByYou")
	b.request("PUT", "", "X-Amz-Bucket-Object-Lock-Enabled: true").do().wantError(409, "BucketAlreadyOwnedByYou")
	b.request("GET", "").send().want(403)
}

func TestBucketIsCreatedWithItsSettings(t *testing.T) {
	b := newBucket(t)
	b.request("PUT", "-new", "X-Amz-Acl: public-read", "X-Amz-Object-Ownership: BucketOwnerEnforced").do().
		wantError(400, "InvalidBucketAclWithObjectOwnership")
	b.request("PUT", "-new", "X-Amz-Acl: public-read", "X-Amz-Bucket-Object-Lock-Enabled: True").
		with("<CreateBucketConfiguration><Tags><Tag><Key>team</Key><Value>web</Value></Tag></Tags></CreateBucketConfiguration>").do().want(200)
	b.request("GET", "-new?tagging").do().want(200, "<Key>team<")
	b.request("GET", "-new").send().want(200)
	b.request("GET", "-new?versioning").do().want(200, "<Status>Enabled<")
}

func TestWebsiteIsConfiguredReadAndRemoved(t *testing.T) {
	b := newBucket(t)
	_, err := b.PutBucketWebsite(t.Context(), &s3.PutBucketWebsiteInput{Bucket: &b.name, WebsiteConfiguration: &types.WebsiteConfiguration{
		IndexDocument: &types.IndexDocument{Suffix: aws.String("index.html")},
		ErrorDocument: &types.ErrorDocument{Key: aws.String("404.html")},
	}})
	check(t, err)
	put := func(inner string) reply {
		return b.request("PUT", "?website").with("<WebsiteConfiguration>" + inner + "</WebsiteConfiguration>").do()
	}
	put("<IndexDocument><Suffix>a/b</Suffix></IndexDocument>").wantError(400, "InvalidArgument")
	put(strings.Repeat(" ", 65<<10)).wantError(400, "MaxMessageLengthExceeded")

	site, err := b.GetBucketWebsite(t.Context(), &s3.GetBucketWebsiteInput{Bucket: &b.name})
	check(t, err)
	equal(t, "documents", *site.IndexDocument.Suffix+" "+*site.ErrorDocument.Key, "index.html 404.html")
	b.request("DELETE", "?website").do().want(204)
	b.request("GET", "?website").do().wantError(404, "NoSuchWebsiteConfiguration")
}
