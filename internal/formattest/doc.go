// Package formattest holds the disk format still. Its tests open committed
// samples, both with ledge's own code and with a reader that knows only
// docs/format.md. Between them the samples have every kind of key on that page.
//
//	format     objects, versions, uploads, keys, KV and a script
//	databases  a Durable Object and a D1 database
//	upkeep     work under way, in a log that the tests cut short as a crash would
//	services   what a whole server keeps: routes, events, imports, the audit log
//	backup     a backup of services
//	cluster    services as three nodes, with a dump of their database
//
// A change that fails them would strand existing stores, and needs a new format
// number. A new kind of key needs a row on the page and a new sample: those of a
// released format stay as they are. To write one, name only its test:
//
//	go test -tags e2e ./internal/formattest -update -run '^TestFormatOfUpkeep$'
//
// TestPostgresOpensTheSampleCluster writes the last three.
package formattest
