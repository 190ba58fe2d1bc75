// Package pause sleeps for no longer than a context lasts.
package pause

import (
	"context"
	"time"
)

// For waits for d, and reports whether ctx outlasted it.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
