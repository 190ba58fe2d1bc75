// Package lint holds the house rules as tests: which package may import which,
// and which library calls are traps. It has no code of its own.
package lint
