package s3api

import (
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/uri"
)

// level is what a request's path names.
type level uint8

const (
	onService level = iota
	onBucket
	onObject
)

// content is where an operation gets the bytes that it stores.
type content uint8

const (
	plain   content = iota // it stores none
	uploads                // from the request's body
	copies                 // from the object that x-amz-copy-source names
	posts                  // from a form, which also holds the key and the credentials
)

func (kind content) fits(c *call.Call) bool {
	return kind == plain || kind == posts || (kind == copies) == c.Header.Has(call.SourceHeader)
}

// match is how an operation is recognized.
type match struct {
	method      string
	level       level
	subresource string // the query parameter that selects it, or "" for none
	content     content
}

// route returns the operation that matches the call.
func route(table []operation, c *call.Call) (*operation, error) {
	subresource, err := subresourceOf(c)
	if err != nil {
		return nil, err
	}
	on := levelOf(c)
	for i := range table {
		m := &table[i].match
		if m.level == on && m.method == c.Method && m.subresource == subresource && m.content.fits(c) {
			return &table[i], nil
		}
	}
	if subresource != "" {
		return nil, s3err.Unsupported(c.Method + " ?" + subresource + " on this resource")
	}
	return nil, s3err.New(s3err.MethodNotAllowed, "The method is not allowed on this resource.").With("Method", c.Method)
}

func levelOf(c *call.Call) level {
	switch {
	case c.Bucket == "":
		return onService
	case c.Key == "":
		return onBucket
	default:
		return onObject
	}
}

func subresourceOf(c *call.Call) (found string, err error) {
	writes := c.Method != http.MethodGet && c.Method != http.MethodHead
	for _, p := range c.Params {
		if selects := isSubresource(p.Name) || writes && looksLikeSubresource(p); !selects || p.Name == found {
			continue
		}
		if found != "" {
			return "", s3err.New(s3err.InvalidArgument, "The query parameters %s and %s conflict.", found, p.Name)
		}
		found = p.Name
	}
	return found, nil
}

// isSubresource lists every parameter with which S3 selects an operation, built
// or not. Others are ignored, such as the ?v=2 that defeats a browser's cache.
func isSubresource(name string) bool {
	switch name {
	case "abac", "accelerate", "acl", "analytics", "annotation", "attributes", "cors", "default-storage-class",
		"delete", "encryption", "intelligent-tiering", "inventory", "legal-hold", "lifecycle", "list-type",
		"location", "logging", "metadataAnnotationTable", "metadataConfiguration", "metadataInventoryTable",
		"metadataJournalTable", "metadataTable", "metrics", "notification", "object-lock", "ownershipControls",
		"policy", "policyStatus", "publicAccessBlock", "renameObject", "replication", "requestPayment", "restore",
		"retention", "select", "session", "tagging", "torrent", "uploadId", "uploads", "versioning", "versions",
		"website":
		return true
	default:
		return false
	}
}

// looksLikeSubresource spots one that S3 has gained since. Taking that for a
// plain PUT or DELETE would destroy the object that it meant to configure.
func looksLikeSubresource(p uri.Param) bool {
	return p.Value == "" && p.Name != "versionId" && !strings.HasPrefix(strings.ToLower(p.Name), "x-")
}
