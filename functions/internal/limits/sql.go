package limits

// One database, of a Durable Object or of D1.
const (
	DatabaseBytes = 1 << 30           // every snapshot of the store copies it
	ScratchBytes  = 2 * DatabaseBytes // of journals and sorts: every page, for a transaction and for a statement
	RowBytes      = 4 << 20           // also of a string, a blob, or a key with its value
	OpenCursors   = 64                // with rows still to be computed; one more closes the oldest
	Savepoints    = 64                // transactions inside one another
)

// One SQL statement. None is lower than Cloudflare's.
const (
	StatementBytes   = 100_000
	SQLColumns       = 2000
	SQLParameters    = 32_766
	SQLDepth         = 100 // of an expression; SQLite's own stack is small
	SQLCompoundTerms = 100
	SQLTriggerDepth  = 10
	SQLPatternBytes  = 200 // of LIKE and GLOB, which recurse
)

// SQLite's memory, which counts toward MemoryBytes.
const (
	SQLMemoryBytes = 64 << 20 // for one database
	SQLCacheBytes  = 8 << 20  // of that, for pages
	SQLIdleBytes   = 40 << 20 // for all of a runner's, before idle ones give theirs up
)

// Scratch space, which is on the server's disk.
const (
	ScratchBlockBytes = 64 << 10
	AllScratchBytes   = 4 * ScratchBytes // for all databases together
)
