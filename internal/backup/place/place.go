// Package place keeps the files of backups, in a folder or in an S3 bucket.
package place

import (
	"context"
	"errors"
	"fmt"
)

// maxFileBytes is above any file that a backup has, and bounds what a stray one can cost.
const maxFileBytes = 64 << 20

// ErrTooLarge refuses a file that no backup can have written.
var ErrTooLarge = errors.New("the file is too large to be part of a backup")

// Place is a set of files, whose names have slashes. It is safe for concurrent use.
type Place interface {
	// Put makes or replaces a file, durably and all at once.
	Put(ctx context.Context, name string, data []byte) error
	// Get returns a file, or fails with fs.ErrNotExist.
	Get(ctx context.Context, name string) ([]byte, error)
	// List visits every file below a folder, in any order.
	List(ctx context.Context, folder string, visit func(name string, size int64)) error
	// Delete removes a file, if it exists.
	Delete(ctx context.Context, name string) error

	fmt.Stringer
}
