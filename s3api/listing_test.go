package s3api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

func TestKeysAreNeverCleaned(t *testing.T) {
	b := newBucket(t)
	keys := []string{"/lead", "a//b", "dir/", "x/../y"}
	for _, key := range keys {
		b.request("PUT", "/"+key).with(key).do().want(200)
		b.wantObject(key, key)
	}
	b.wantKeys(keys...)
}

func TestKeyMayAlsoBeAFolder(t *testing.T) {
	b := newBucket(t)
	b.fill("f", "f/g")
	b.wantObject("f", "f")
	b.wantObject("f/g", "f/g")
	b.wantKeys("f", "f/g")
}

func TestKeyLengthIsCountedInBytes(t *testing.T) {
	b := newBucket(t)
	b.request("PUT", "/"+strings.Repeat("s", 300)+"/k").do().want(200)
	b.request("PUT", "/"+strings.Repeat("%C3%A9", 512)).do().want(200)
	b.request("PUT", "/"+strings.Repeat("%C3%A9", 512)+"x").do().wantError(400, "KeyTooLongError")
	b.request("PUT", "/%FF").do().wantError(400, "InvalidURI")
	b.request("PUT", "/%zz").send().wantError(400, "InvalidURI")
}

func TestKeysAreListedInByteOrder(t *testing.T) {
	b := newBucket(t)
	b.fill("a/b", "a-b", "a.b", "a0")
	b.wantKeys("a-b", "a.b", "a/b", "a0")
}

func TestListingIsURLEncodedOnlyWhenAsked(t *testing.T) {
	b := newBucket(t)
	b.fill("e/a+ b", "e/<&>/\r")
	for _, version := range []string{"?", "?list-type=2&"} {
		b.request("GET", version+"encoding-type=url&prefix=e%2F&delimiter=%2F").do().
			want(200, "<Key>e/a%2B+b</Key>", "<Prefix>e/%3C%26%3E/</Prefix>", "<EncodingType>url</EncodingType>")
		b.request("GET", version+"encoding-type=hex").do().wantError(400, "InvalidArgument")
	}
	b.wantKeys("e/<&>/\r", "e/a+ b")
}

func entries(objects []types.Object, prefixes []types.CommonPrefix) (names []string) {
	for _, p := range prefixes {
		names = append(names, *p.Prefix)
	}
	for _, o := range objects {
		names = append(names, *o.Key)
	}
	return names
}

func TestPrefixesCountAsKeysAndNeverRepeat(t *testing.T) {
	b := newBucket(t)
	b.fill("d/1", "d/2", "e")
	slash, one := aws.String("/"), aws.Int32(1)

	var pages [][]string
	paginator := s3.NewListObjectsV2Paginator(b, &s3.ListObjectsV2Input{Bucket: &b.name, Delimiter: slash, MaxKeys: one})
	for paginator.HasMorePages() && len(pages) < 5 {
		page, err := paginator.NextPage(t.Context())
		check(t, err)
		equal(t, "KeyCount", *page.KeyCount, 1)
		pages = append(pages, entries(page.Contents, page.CommonPrefixes))
	}
	equal(t, "pages", fmt.Sprint(pages), "[[d/] [e]]")

	first, err := b.ListObjects(t.Context(), &s3.ListObjectsInput{Bucket: &b.name, Delimiter: slash, MaxKeys: one})
	check(t, err)
	equal(t, "NextMarker", aws.ToString(first.NextMarker), "d/")
	second, err := b.ListObjects(t.Context(), &s3.ListObjectsInput{Bucket: &b.name, Delimiter: slash, MaxKeys: one, Marker: first.NextMarker})
	check(t, err)
	equal(t, "second page", fmt.Sprint(entries(second.Contents, second.CommonPrefixes), *second.IsTruncated), "[e] false")
}

func TestListingOfZeroKeysIsEmptyAndComplete(t *testing.T) {
	b := newBucket(t)
	b.fill("k")
	for _, query := range []string{"?max-keys=0", "?max-keys=0&list-type=2"} {
		body := b.request("GET", query).do().want(200, "<IsTruncated>false</IsTruncated>").body
		equal(t, "keys", strings.Count(body, "<Key>"), 0)
	}
}

func TestEmptyDelimiterIsAbsentAndAnyStringCanBeOne(t *testing.T) {
	b := newBucket(t)
	b.fill("a-1", "a-2", "b/c")
	for delimiter, want := range map[string]string{"": "[a-1 a-2 b/c]", "-": "[a- b/c]", "-2": "[a-2 a-1 b/c]"} {
		out, err := b.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: &b.name, Delimiter: &delimiter, Prefix: aws.String("")})
		check(t, err)
		equal(t, "delimiter "+delimiter, fmt.Sprint(entries(out.Contents, out.CommonPrefixes)), want)
	}
}

func TestListingArgumentsAreEchoedOrRefused(t *testing.T) {
	b := newBucket(t)
	b.fill("a", "b")
	b.request("GET", "?list-type=2&start-after=a&fetch-owner=true&max-keys=5000").do().
		want(200, "<StartAfter>a</StartAfter>", "<KeyCount>1<", "<MaxKeys>1000<", "<Owner><ID>root</ID>", "<Size>1</Size>")
	for _, query := range []string{"?max-keys=-1", "?max-keys=many", "?list-type=3", "?list-type=2&continuation-token=%21"} {
		b.request("GET", query).do().wantError(400, "InvalidArgument")
	}
	long := strings.Repeat("p", 5000)
	b.request("GET", "?prefix="+long).do().want(200)
	b.request("GET", "?marker="+long).do().want(200)
}
