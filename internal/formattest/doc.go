// Package formattest holds the disk format still. Its tests open a committed
// store, both with ledge's own code and with a reader that knows only
// docs/format.md.
//
// A change that fails them would strand existing stores, and needs a new format
// number. To write the archive of the current format:
//
//	go test ./internal/formattest -update
//
// The archives of released formats stay as they are.
package formattest
