// Package policy holds a bucket's rules of access.
package policy

// Settings is the part of a bucket's record that decides who may do what.
type Settings struct{}
