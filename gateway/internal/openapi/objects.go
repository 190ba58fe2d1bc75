package openapi

import (
	"github.com/ledgestore/ledge/internal/adminapi"
)

func objectOperations() []operation {
	key := parameter{name: "key", meaning: "The object's key", required: true}
	version := parameter{name: "version", meaning: "By default the current one"}
	content := stream{contentType: "application/octet-stream"}
	return []operation{
		{
			route: "GET /buckets/{bucket}/objects", id: "listObjects", answer: adminapi.Listing{},
			summary: "List a page of objects, in byte order",
			query:   paging(),
		},
		{
			route: "GET /buckets/{bucket}/versions", id: "listObjectVersions", answer: adminapi.Listing{},
			summary: "List a page of versions and delete markers, by key and then newest first",
			query:   append(paging(), parameter{name: "key", meaning: "Only the versions of this key, in place of prefix and delimiter"}),
		},
		{
			route: "GET /buckets/{bucket}/object", id: "getObject", answer: content,
			summary: "Download an object; Range and conditional headers work as in S3",
			query:   []parameter{key, version},
		},
		{
			route: "PUT /buckets/{bucket}/object", id: "putObject", body: content, answer: adminapi.Changed{},
			summary: "Store up to 5 GiB, with the headers and conditions of S3's PutObject",
			query:   []parameter{key},
		},
		{
			route: "DELETE /buckets/{bucket}/object", id: "deleteObject", answer: adminapi.Changed{},
			summary: "Delete an object, or destroy a version",
			query:   []parameter{key, version},
		},
		{
			route: "GET /buckets/{bucket}/object/info", id: "describeObject", answer: adminapi.Object{},
			summary: "Describe an object",
			query:   []parameter{key, version},
		},
		{
			route: "POST /buckets/{bucket}/object/share", id: "shareObject", body: adminapi.Sharing{}, answer: adminapi.Link{},
			summary: "Sign a link to the S3 port with the key that asks, for up to 7 days",
			query:   []parameter{key, version},
		},
		{
			route: "POST /buckets/{bucket}/object/restore", id: "restoreVersion", answer: adminapi.Changed{},
			summary: "Copy a version to make it the newest",
			query:   []parameter{key, {name: "version", meaning: "The version to copy", required: true}},
		},
	}
}

func paging() []parameter {
	return []parameter{
		{name: "prefix", meaning: "Only keys that start with this"},
		{name: "delimiter", meaning: "Keys that hold it after the prefix are rolled up into prefixes"},
		{name: "limit", meaning: "From 1 to 1000, which is the default", kind: "integer"},
		{name: "cursor", meaning: "From the page before"},
	}
}
