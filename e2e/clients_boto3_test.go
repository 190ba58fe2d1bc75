//go:build e2e

package e2e

import (
	"path/filepath"
	"testing"
)

func TestClientBoto3(t *testing.T) {
	script, err := filepath.Abs("testdata/boto3_client.py")
	must(t, err)
	withClient(t, `export AWS_MAX_ATTEMPTS=1`, func(_ *testing.T, term *terminal) {
		term.run(`python3 '` + script + `'`)
		term.expectBucket("tree")
		term.expectTreeBack()
	})
}
