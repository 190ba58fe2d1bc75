package limits

import "time"

// D1. Each database is also under the limits of an object's SQLite.
const (
	Databases         = 50_000
	DatabaseNameBytes = 64

	QueryBytes      = 16 << 20 // a query or a batch, with its parameters, as JSON
	QueryStatements = 10_000
	ResultBytes     = 32 << 20 // its results, as JSON
	QueryCPU        = 30 * time.Second

	DumpBytes          = 5 << 30 // a file to import
	DumpStatementBytes = 9 << 20 // the longest row fits, in hex
	DumpCPU            = time.Hour
	DumpLifetime       = time.Hour // of a file, and of the outcome of an import or export
	Dumps              = 8         // files of one database; another replaces the oldest
	Transfers          = 1000      // outcomes that a server remembers
)
