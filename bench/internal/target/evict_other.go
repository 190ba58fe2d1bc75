//go:build !linux

package target

import "errors"

// Evict would drop the server's files from the page cache.
func (*Daemon) Evict() error { return errors.New("emptying the page cache needs Linux") }
