package openapi

import (
	"github.com/ledgestore/ledge/internal/adminapi"
)

func bucketOperations() []operation {
	return []operation{
		{route: "GET /buckets", id: "listBuckets", summary: "List the key's buckets", answer: []adminapi.Bucket{}},
		{route: "POST /buckets", id: "createBucket", summary: "Create a private bucket", body: adminapi.NewBucket{}, answer: adminapi.Bucket{}},
		{route: "GET /buckets/{bucket}", id: "getBucket", summary: "Describe a bucket", answer: adminapi.Bucket{}},
		{route: "DELETE /buckets/{bucket}", id: "deleteBucket", summary: "Delete an empty bucket", answer: adminapi.Bucket{}},
		{
			route: "PUT /buckets/{bucket}/public", id: "setPublic", body: adminapi.Visibility{}, answer: adminapi.Bucket{},
			summary: "Make a bucket public or private",
		},
		{
			route: "PUT /buckets/{bucket}/versioning", id: "setVersioning", body: adminapi.Versioning{}, answer: adminapi.Bucket{},
			summary: "Enable or suspend versioning",
		},
		{route: "GET /buckets/{bucket}/site", id: "getSite", summary: "Get the website settings", answer: adminapi.Site{}},
		{
			route: "PUT /buckets/{bucket}/site", id: "setSite", body: adminapi.Site{}, answer: adminapi.Site{},
			summary: "Replace the website settings, and keep any redirect rules",
		},
		{
			route: "PUT /buckets/{bucket}/fallback", id: "setFallback", body: adminapi.Fallback{}, answer: adminapi.Bucket{},
			summary: "Make a site a single-page app, or an ordinary one",
		},
		{route: "GET /buckets/{bucket}/quota", id: "getQuota", summary: "Get the quota, and what is stored", answer: adminapi.Quota{}},
		{
			route: "PUT /buckets/{bucket}/quota", id: "setQuota", body: adminapi.QuotaChange{}, answer: adminapi.Quota{},
			summary: "Change the limits that are given; 0 removes one",
		},
		{
			route: "PUT /buckets/{bucket}/script", id: "attachScript", body: adminapi.Attachment{}, answer: adminapi.Bucket{},
			summary: "Put a script in front of a bucket",
		},
		{
			route: "DELETE /buckets/{bucket}/script", id: "detachScript", answer: adminapi.Bucket{},
			summary: "Detach a bucket's script",
			query:   []parameter{{name: "script", meaning: "Refuse unless it is this one"}},
		},
	}
}

func eventOperations() []operation {
	return []operation{
		{
			route: "GET /buckets/{bucket}/events", id: "listEventRules", answer: []adminapi.EventStatus{},
			summary: "List notification rules, and how their deliveries stand",
		},
		{
			route: "POST /buckets/{bucket}/events", id: "addEventRule", body: adminapi.EventRule{}, answer: adminapi.EventStatus{},
			summary: "Add a rule, in place of any with its id",
		},
		{route: "DELETE /buckets/{bucket}/events/{rule}", id: "removeEventRule", summary: "Remove a rule", answer: adminapi.EventStatus{}},
		{
			route: "GET /buckets/{bucket}/events/{rule}/secret", id: "getEventSecret", answer: adminapi.EventSecret{},
			summary: "Get what a rule's webhooks are signed with",
		},
		{
			route: "DELETE /buckets/{bucket}/events/{rule}/backlog", id: "purgeEvents", answer: adminapi.EventPurge{},
			summary: "Discard a rule's undelivered events",
		},
	}
}

func importOperations() []operation {
	return []operation{
		{route: "GET /imports", id: "listImports", summary: "List the buckets that have been imported into", answer: []adminapi.Import{}},
		{
			route: "POST /buckets/{bucket}/import", id: "runImport", body: adminapi.ImportRequest{}, answer: stream{linesType, adminapi.ImportProgress{}},
			summary: "Copy a source, for as long as the connection lasts; the last line is done",
		},
		{
			route: "PUT /buckets/{bucket}/import", id: "importOnDemand", body: adminapi.ImportRequest{}, answer: adminapi.Import{},
			summary: "Fetch misses from a source",
		},
		{
			route: "DELETE /buckets/{bucket}/import", id: "stopImport", answer: adminapi.Import{},
			summary: "Stop fetching misses",
			query:   []parameter{{name: "forget", meaning: "Also forget which keys were copied and which deleted", kind: "boolean"}},
		},
	}
}
