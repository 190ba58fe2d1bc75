package gateway

import (
	"errors"
	"net/http"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/backup/feed"
)

func TestABackupIsForRootAloneAndDoesNotHoldUpAStop(t *testing.T) {
	t.Parallel()
	r := start(t, testConfig(t))
	key, user := must(r.admin.CreateKey(t.Context(), adminapi.KeySpec{User: "reader"})), r.target
	user.AccessKey, user.SecretKey = key.AccessKey, key.SecretKey
	_, err := adminapi.NewClient(user).Backup(t.Context())
	if refusal, ok := errors.AsType[*adminapi.Error](err); !ok || refusal.Status != http.StatusForbidden {
		t.Errorf("a user's key was answered with %v", err)
	}

	conn := must(r.admin.Backup(t.Context()))
	defer conn.Close()
	stalled := must(feed.NewReader(conn))
	r.stop()
	if _, err := stalled.Records(func(_, _ []byte) error { return nil }); err == nil {
		t.Error("the feed of a stopped server ended as if it were whole")
	}
}
