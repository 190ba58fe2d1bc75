// Package cors holds a bucket's rules for requests from other origins.
package cors

// Rule allows some origins some requests.
type Rule struct{}
