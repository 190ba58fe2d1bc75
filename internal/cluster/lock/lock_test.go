package lock

import (
	"context"
	"errors"
	"testing"

	"github.com/ledgestore/ledge/internal/cluster/clustertest"
)

func TestALockOutlastsItsContextUntilItIsReleased(t *testing.T) {
	meta := clustertest.New(t, 0).Meta
	first, cancel := context.WithCancel(t.Context())
	release, err := Take(first, meta, "turn")
	if cancel(); err != nil {
		t.Fatal(err)
	}
	brief, cancel := context.WithTimeout(t.Context(), 2*pollInterval)
	defer cancel()
	if _, err := Take(brief, meta, "turn"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("while it was held: %v", err)
	}
	release()
	if release, err = Take(brief, meta, "turn"); err != nil {
		t.Fatalf("once it was released: %v", err)
	}
	release()
}
