//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

const volumeBytes = 128 << 20

// A tenant keeps objects on a small volume, and knows what they should be.
type tenant struct {
	t       *testing.T
	server  *ledgetest.Server
	bucket  ledgetest.Bucket
	objects map[string][]byte
	keys    []string // of objects, oldest first
	puts    int
}

func newTenant(t *testing.T, prepare ...func(*ledgetest.Server)) *tenant {
	s := ledgetest.New(t, "http", append(prepare, ledgetest.MountData(volumeBytes))...)
	u := &tenant{t: t, server: s, bucket: s.NewBucket("files"), objects: map[string][]byte{}}
	for range 10 {
		u.mustPut(100, 4<<10, 300<<10, 2<<20)
	}
	return u
}

// put reports false if the disk is full. No other failure is allowed.
func (u *tenant) put(size int) bool {
	u.t.Helper()
	u.puts++
	key := fmt.Sprint(u.puts)
	content := ledgetest.Content(key, size)
	err := u.bucket.Put(key, content)
	if refusal := new(smithyhttp.ResponseError); errors.As(err, &refusal) && refusal.HTTPStatusCode() == http.StatusInsufficientStorage {
		return false
	}
	must(u.t, err)
	u.objects[key], u.keys = content, append(u.keys, key)
	return true
}

func (u *tenant) mustPut(sizes ...int) {
	u.t.Helper()
	for _, size := range sizes {
		if !u.put(size) {
			u.t.Fatalf("a put of %d bytes found the disk full", size)
		}
	}
}

func (u *tenant) putUntilFull() {
	u.t.Helper()
	for _, size := range []int{2 << 20, 200 << 10, 4 << 10} {
		for u.put(size) {
		}
	}
}

func (u *tenant) deleteOldest(count int) {
	u.t.Helper()
	for _, key := range u.keys[:count] {
		must(u.t, u.bucket.Delete(key))
		delete(u.objects, key)
	}
	u.keys = u.keys[count:]
}

// eachRestart runs a test with no restart, with a clean one and with a crash.
func eachRestart(t *testing.T, test func(t *testing.T, restart func(*ledgetest.Server))) {
	ledgetest.WithOwnMounts(t, func(t *testing.T) {
		for name, restart := range map[string]func(*ledgetest.Server){
			"running":   func(*ledgetest.Server) {},
			"restarted": func(s *ledgetest.Server) { s.Stop(); s.Start() },
			"killed":    func(s *ledgetest.Server) { s.Kill(); s.Start() },
		} {
			t.Run(name, func(t *testing.T) { test(t, restart) })
		}
	})
}

func (u *tenant) expectFull() {
	u.t.Helper()
	if u.put(4<<20) || u.put(300<<10) {
		u.t.Error("a put went through on a full disk")
	}
	u.bucket.ExpectExactly(u.objects)
}

func (u *tenant) expectRecovery() {
	u.t.Helper()
	for _, size := range []int{8 << 20, 4 << 10} {
		ledgetest.Eventually(u.t, "room to write", func() bool { return u.put(size) })
	}
	u.bucket.ExpectExactly(u.objects)
}

func TestFullDiskFilledByPuts(t *testing.T) {
	eachRestart(t, func(t *testing.T, restart func(*ledgetest.Server)) {
		u := newTenant(t)
		u.putUntilFull()
		if stored := totalBytes(u.objects); stored < volumeBytes/3 {
			t.Errorf("a volume of %d bytes was full after %d", volumeBytes, stored)
		}
		restart(u.server)
		u.bucket.ExpectExactly(u.objects)
		u.deleteOldest(len(u.keys) / 2)
		u.expectRecovery()
	})
}

func TestFullDiskFilledByAnotherProgram(t *testing.T) {
	eachRestart(t, func(t *testing.T, restart func(*ledgetest.Server)) {
		u := newTenant(t)
		u.server.FillVolume()
		u.expectFull()
		restart(u.server)
		u.deleteOldest(8)
		u.expectFull()

		// It now takes the ballast's room too. Deletes may have to wait, but nothing else.
		u.server.FillVolume()
		u.expectFull()
		restart(u.server)
		u.expectFull()

		u.server.FreeVolume()
		u.expectRecovery()
	})
}

func TestFullDiskUnderTheIndexAloneStopsNothing(t *testing.T) {
	eachRestart(t, func(t *testing.T, restart func(*ledgetest.Server)) {
		u := newTenant(t, func(s *ledgetest.Server) {
			for range 6 {
				s.AddFlags("--drive", t.TempDir())
			}
		})
		for range 2 {
			u.server.FillVolume()
			for range 50 {
				u.mustPut(4 << 10)
			}
			u.deleteOldest(8)
			u.server.FillVolume()
			restart(u.server)
			u.bucket.ExpectExactly(u.objects)
		}
		u.server.FreeVolume()
		u.expectRecovery()
		restart(u.server)
		u.bucket.ExpectExactly(u.objects)
	})
}
