package s3api

import (
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

// refuseUnsupported stops a request whose success would be a lie, because it
// asks an operation for a feature that is not built. Headers that S3 does not
// define, or that ask for nothing, are ignored.
func refuseUnsupported(c *call.Call) error {
	for _, f := range c.Header {
		if feature := featureOf(f); feature != "" {
			return s3err.Unsupported(feature).With("Header", f.Name)
		}
	}
	reads := c.Method == http.MethodGet || c.Method == http.MethodHead
	if c.Params.Has("partNumber") && !c.Params.Has("uploadId") && !reads {
		return s3err.New(s3err.InvalidArgument, "partNumber needs an uploadId.")
	}
	return call.CheckVersion("versionId", c.Params.Get("versionId"))
}

// featureOf returns the missing feature that a header asks for, or "".
func featureOf(f web.Field) string {
	name, ok := strings.CutPrefix(f.Name, "x-amz-")
	if !ok || f.Value == "" {
		return ""
	}
	starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	switch {
	case name == "storage-class" && f.Value != call.StorageClass:
		return "storage classes other than " + call.StorageClass
	case name == "server-side-encryption" && strings.HasPrefix(f.Value, "aws:"),
		name == "server-side-encryption-aws-kms-key-id", name == "server-side-encryption-context":
		return "encryption under a key management service"
	case name == "write-offset-bytes":
		return "appending to an object"
	case name == "mfa":
		return "multi-factor authentication"
	case starts("checksum-") && !isKnownChecksumField(strings.TrimPrefix(name, "checksum-")):
		return "this checksum algorithm"
	default:
		return ""
	}
}

func isKnownChecksumField(name string) bool {
	_, isAlgorithm := checksum.Parse(name)
	return isAlgorithm || name == "mode" || name == "type" || name == "algorithm"
}
