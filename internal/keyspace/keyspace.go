// Package keyspace assigns the first byte of every metadata key. The prefixes
// are part of the disk format, and are listed together so that none collide.
package keyspace

// Prefixes owned by blobstore.
const (
	IDs         = "i" // the next block of ids
	Bucket      = "b" // + name
	BucketCount = "c" // how many buckets there are
	BucketUsage = "n" // + bucket id + counter
	Object      = "o" // + bucket id + key
	Version     = "v" // + bucket id + key + inverted sequence
	Ledger      = "w" // + bucket id + key
	Upload      = "u" // + bucket id + key + upload id
	Part        = "p" // + upload id + part number
	Blob        = "l" // + blob id
	Segment     = "s" // + segment id
	Scrub       = "r" // where the background scrub stands
	SegmentLive = "t" // + segment id
	SegmentBlob = "x" // + segment id + blob id
)

// Prefixes owned by KV namespaces. Each tells its kinds of record apart by a second byte.
const (
	Namespace = "N" // namespaces, their totals and the queue of expiries
	Pair      = "V" // + namespace id + key
)

// Prefixes owned by the layers above.
const (
	Audit       = "J" // the audit log
	Backup      = "B" // the backups that this store descends from
	Certificate = "T" // those that ACME issued, and its account
	Event       = "E" // notifications that await delivery
	Import      = "I" // who last changed each key of a bucket that is imported into
	Cluster     = "M" // the cluster and its nodes
	Drives      = "Y" // a cluster's drives and store keys
	Class       = "C" // the namespaces of Durable Objects
	Database    = "Q" // the names and ids of D1 databases
	Hyperdrive  = "H" // + id
	Pages       = "P" // the SQLite databases of Durable Objects and D1, and their alarms
	AccessKey   = "K" // + access key
	Asset       = "A" // the files and manifests of scripts' static assets
	Domain      = "D" // + host name
	Lifecycle   = "L" // + bucket id: where its expiry pass stands
	Route       = "R" // + "p" + pattern, or "h" + script name
	Script      = "F" // + script name
	ScriptCode  = "G" // scripts' code, versions, histories and schedules
	Usage       = "U" // request counters
)
