// Package lifecycle holds a bucket's rules for expiring what it stores.
package lifecycle

// Config is a bucket's lifecycle configuration.
type Config struct{}
