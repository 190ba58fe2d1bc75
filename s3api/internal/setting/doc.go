// Package setting serves the settings of a bucket that say how it keeps its
// objects: versioning, encryption, lifecycle, notifications and tags.
package setting
