package openapi

import (
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/price"
)

// group is the operations that share a tag.
type group struct {
	name       string
	operations []operation
}

func groups() []group {
	return []group{
		{"Server", serverOperations()}, {"Keys", keyOperations()}, {"Drives", driveOperations()}, {"Nodes", nodeOperations()},
		{"Buckets", bucketOperations()}, {"Objects", objectOperations()}, {"Events", eventOperations()}, {"Import", importOperations()},
		{"Scripts", scriptOperations()}, {"Routes", routeOperations()},
	}
}

func serverOperations() []operation {
	return []operation{
		{route: "GET /openapi.json", id: "getDescription", summary: "Get this description", answer: object{}},
		{route: "GET /server", id: "getServer", summary: "Find the S3 endpoint", answer: adminapi.Server{}},
		{route: "GET /whoami", id: "getIdentity", summary: "Describe the key that asks", answer: adminapi.Identity{}},
		{route: "GET /traffic", id: "getTraffic", summary: "Read the public port's counters", answer: adminapi.Traffic{}},
		{route: "GET /prices", id: "getPrices", summary: "Get the prices that statements use", answer: price.Book{}},
		{
			route: "GET /usage", id: "getUsage", answer: adminapi.Usage{},
			summary: "Report a month's use and its price, as far as the key may see it",
			query: []parameter{
				{name: "bucket", meaning: "Only this one"},
				{name: "month", meaning: "YYYY-MM; by default the current one"},
				{name: "daily", meaning: "Add the days of each line", kind: "boolean"},
				{name: "format", meaning: "json, or csv for text/csv in its place"},
			},
		},
		{
			route: "GET /audit", id: "listAudit", answer: adminapi.AuditPage{},
			summary: "List attempts to change settings, newest first",
			query: []parameter{
				{name: "user", meaning: "Only those of this user"},
				{name: "match", meaning: "A part of the operation, target, details, access key or request id"},
				{name: "since", meaning: "A time, as in RFC 3339"},
				{name: "limit", meaning: "From 1 to 1000; by default 100", kind: "integer"},
				{name: "cursor", meaning: "From the page before"},
			},
		},
		{
			route: "GET /backup", id: "openBackup", answer: upgrade(adminapi.BackupProtocol),
			summary: "Send one moment of the store to ledge backup; needs an Upgrade header",
		},
	}
}

func keyOperations() []operation {
	return []operation{
		{route: "GET /keys", id: "listKeys", summary: "List keys, without their secrets", answer: []adminapi.Key{}},
		{
			route: "POST /keys", id: "createKey", body: adminapi.KeySpec{}, answer: adminapi.Key{},
			summary: "Create a key; only this answer has its secret",
		},
		{route: "DELETE /keys/{access_key}", id: "revokeKey", summary: "Revoke a key", answer: adminapi.Key{}},
	}
}

func driveOperations() []operation {
	return []operation{
		{route: "GET /status", id: "getStatus", summary: "Report how safe the store is", answer: adminapi.Status{}},
		{route: "GET /drives", id: "listDrives", summary: "List drives", answer: []adminapi.Drive{}},
		{route: "POST /drives", id: "addDrive", summary: "Add an empty folder as a drive", body: adminapi.DrivePath{}, answer: []adminapi.Drive{}},
		{
			route: "POST /drives/retire", id: "retireDrive", body: adminapi.DrivePath{}, answer: []adminapi.Drive{},
			summary: "Start moving data off a drive",
		},
		{route: "POST /scrub", id: "startScrub", summary: "Start verifying and repairing everything", answer: adminapi.Job{}},
		{route: "POST /heal", id: "startHeal", summary: "Start rebuilding missing shards", body: optional{adminapi.Healing{}}, answer: adminapi.Job{}},
		{route: "GET /job", id: "getJob", summary: "Get the latest scrub or heal", answer: adminapi.Job{}},
	}
}

func nodeOperations() []operation {
	return []operation{
		{route: "GET /nodes", id: "listNodes", summary: "List a cluster's nodes; a single machine has none", answer: []adminapi.Node{}},
		{route: "POST /nodes/{node}/drain", id: "drainNode", summary: "Start moving everything off the node with an id or address", answer: adminapi.Node{}},
		{route: "DELETE /nodes/{node}", id: "forgetNode", summary: "Remove a node that is down and has no drives", answer: adminapi.Node{}},
	}
}
