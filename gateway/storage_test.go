package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (r *rig) awaitJob() (job adminapi.Job) {
	r.t.Helper()
	pollUntil(r.t, "the job ends", func() bool {
		job = must(r.admin.Job(r.t.Context()))
		return !job.Running
	})
	if job.Result == nil {
		r.t.Fatalf("the %s failed: %s", job.Kind, job.Error)
	}
	return job
}

func TestAReadOnlyStoreStartsAndReads(t *testing.T) {
	config, disks := testConfig(t), t.TempDir()
	away := filepath.Join(disks, "b")
	config.Drives = []string{filepath.Join(disks, "a"), away}
	logFile := must(os.Create(filepath.Join(disks, "log")))
	defer logFile.Close()
	config.Log = slog.New(slog.NewTextHandler(logFile, nil))
	logged := func() string { return string(must(os.ReadFile(logFile.Name()))) }

	r := start(t, config)
	r.expect(r.signed("PUT", "", "/files", ""), http.StatusOK, "")
	r.expect(r.signed("PUT", "", "/files/a", "kept"), http.StatusOK, "")
	oldKey := r.target
	r.stop()
	if err := os.Rename(away, away+".away"); err != nil {
		t.Fatal(err)
	}

	r = start(t, config)
	r.expect(r.signed("GET", "", "/files/a", ""), http.StatusOK, "kept")
	before := len(logged())
	r.expect(r.signed("PUT", "", "/files/b", "new"), http.StatusServiceUnavailable, "read-only")
	if status := must(r.admin.Status(t.Context())); status.State != adminapi.ReadOnly || !strings.Contains(r.Info.ReadOnly, away) || !strings.Contains(logged()[before:], away) {
		t.Errorf("the missing drive is not named: %+v, %+v\n%s", status, r.Info, logged())
	}
	r.stop()

	config.MasterKey = "a new master key"
	r = start(t, config)
	r.expect(r.signed("GET", "", "/files/a", ""), http.StatusOK, "kept")
	r.stop()

	config.MasterKey, config.AccessKey, config.SecretKey = "", "new-root", "a new secret key"
	r = start(t, config)
	r.expect(r.signed("GET", "", "/files/a", ""), http.StatusOK, "kept")
	r.target = oldKey
	r.expect(r.signed("GET", "", "/files/a", ""), http.StatusForbidden, "InvalidAccessKeyId")
	if err := os.Rename(away+".away", away); err != nil {
		t.Fatal(err)
	}
	pollUntil(t, "the key is stored", func() bool { return strings.Contains(logged(), "root key is stored") })
	r.stop()

	config.AccessKey, config.SecretKey = "", ""
	if r = start(t, config); r.target.AccessKey != "new-root" {
		t.Errorf("the root key went back to %s", r.target.AccessKey)
	}
}

func TestAScrubResumesFromARecentMark(t *testing.T) {
	config := testConfig(t)
	r := start(t, config)
	r.expect(r.signed("PUT", "", "/files", ""), http.StatusOK, "")
	r.expect(r.signed("PUT", "", "/files/a", "text"), http.StatusOK, "")
	store := r.stack.drives.Store()
	for _, c := range []struct {
		store   string
		age     time.Duration
		resumed bool
	}{{store, time.Hour, true}, {store, 48 * time.Hour, false}, {"another", time.Hour, false}} {
		path := filepath.Join(config.DataDir, "scrub.json")
		mark := map[string]any{"segment": 1 << 50, "bytes": 7, "store": c.store, "saved": time.Now().Add(-c.age)}
		if err := os.WriteFile(path, must(json.Marshal(mark)), 0o600); err != nil {
			t.Fatal(err)
		}
		must(r.admin.Scrub(t.Context()))
		if job := r.awaitJob(); job.Resumed != c.resumed || (job.Result.VerifiedBytes == 7) != c.resumed {
			t.Errorf("%+v: got %+v with %+v", c, job, job.Result)
		}
		if _, err := os.Stat(path); err == nil {
			t.Error("a finished scrub left its mark")
		}
	}
}

func TestAHealCutShortByShutdownIsFinishedLater(t *testing.T) {
	config := testConfig(t)
	r := start(t, config)
	r.expect(r.signed("PUT", "", "/files", ""), http.StatusOK, "")
	for n := range 4 {
		r.expect(r.signed("PUT", "", fmt.Sprint("/files/", n), strings.Repeat("x", 2<<20)), http.StatusOK, "")
	}
	first, second := filepath.Join(config.DataDir, "drives", "1"), filepath.Join(config.DataDir, "drives", "2")
	r.stop()
	if err := errors.Join(os.RemoveAll(first), os.RemoveAll(second)); err != nil {
		t.Fatal(err)
	}
	healing := adminapi.Healing{Replace: []string{t.TempDir(), first}}
	r = start(t, config)
	must(r.admin.Scrub(t.Context()))
	if job := must(r.admin.Heal(t.Context(), healing)); job.Kind != adminapi.Heal {
		t.Errorf("a heal did not take over from the %s", job.Kind)
	}
	r.stop()

	r = start(t, config)
	must(r.admin.Heal(t.Context(), healing))
	r.awaitJob()
	if status := must(r.admin.Status(t.Context())); status.State != adminapi.Healthy || status.CanLose != 2 || len(status.Drives) != 6 {
		t.Errorf("after the heal: %+v", status)
	}
}

func TestMistakenDriveChangesAreRefused(t *testing.T) {
	r, ctx := start(t, testConfig(t)), t.Context()
	failure := func(_ any, err error) error { return err }
	for _, c := range []struct {
		err    error
		status int
	}{
		{failure(r.admin.AddDrive(ctx, "relative")), http.StatusBadRequest},
		{failure(r.admin.RetireDrive(ctx, t.TempDir())), http.StatusConflict},
		{failure(r.admin.Heal(ctx, adminapi.Healing{Replace: []string{t.TempDir()}})), http.StatusConflict},
		{failure(r.admin.Job(ctx)), http.StatusNotFound},
	} {
		if refusal, ok := errors.AsType[*adminapi.Error](c.err); !ok || refusal.Status != c.status {
			t.Errorf("got %v, want status %d", c.err, c.status)
		}
	}
}
