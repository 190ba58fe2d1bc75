package cli

import (
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func TestAScrubDoesNotAdviseDeletingWhatADriveCanBringBack(t *testing.T) {
	var text strings.Builder
	new(app).describeResult(&text, &adminapi.JobResult{
		Offline: []string{"/mnt/a on node b"}, UnavailableCount: 3, Unavailable: []adminapi.Lost{{Bucket: "files", Key: "big"}},
	})
	const want = `Verified 0 B, and repaired 0 files.

Unavailable until offline drives return:
  "files/big"
  and 2 more
Bring back these drives, or their nodes, and scrub again. Replace none of them yet:
  /mnt/a on node b
`
	if text.String() != want {
		t.Error(text.String())
	}
}
