//go:build e2e

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The README's first steps, in a folder that has only the archive.
const quickStart = `
tar -xzf ../dist/*.tar.gz --strip-components 1
export HOME=$PWD XDG_DATA_HOME=
./ledge serve --listen 127.0.0.1:0 --admin-listen 127.0.0.1:0 >log 2>&1 &
trap 'kill $!; wait' EXIT
for _ in $(seq 300); do ./ledge status >/dev/null 2>&1 && break; sleep 0.1; done
./ledge deploy docs/examples/download-counter
eval "$(./ledge env)"
curl -sf -H 'Host: download-counter.fn.localhost' "$AWS_ENDPOINT_URL/none"
./ledge version
grep -c reedsolomon THIRD_PARTY_LICENSES`

func TestPackagesInstallAndRun(t *testing.T) {
	dir, err := os.MkdirTemp("", "ledge-packages-") //nolint:usetesting // another user must be able to enter it
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is only scratch
	shell := func(in, script string) string {
		t.Helper()
		command := exec.Command("bash", "-ec", script)
		command.Dir, command.Env = in, append(os.Environ(), "OUT="+dir, "QUICK_START="+quickStart)
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
		return string(output)
	}
	shell("../..", `cp "$E2E_LEDGE_BINARY" "$OUT/ledge" 2>/dev/null || go build -ldflags=-w -o "$OUT/ledge" ./cmd/ledge`)
	if err := pack("../..", filepath.Join(dir, "ledge"), filepath.Join(dir, "dist")); err != nil {
		t.Fatal(err)
	}
	r, err := describe("../..", filepath.Join(dir, "ledge"))
	if err != nil {
		t.Fatal(err)
	}
	for script, wants := range map[string][]string{
		`cd dist; sha256sum -c SHA256SUMS`: {r.name() + ".tar.gz: OK", r.name() + ".deb: OK"},
		`dpkg-deb --field dist/*.deb; dpkg-deb --contents dist/*.deb; dpkg-deb --extract dist/*.deb root; cmp ledge root/usr/bin/ledge`: {
			"Architecture: " + r.arch, "./lib/systemd/system/ledge.service", "./usr/share/doc/ledge/docs/examples/hello.ts",
		},
		// Runners confine themselves with calls outside systemd's usual set, and compile Wasm.
		`dpkg-deb --fsys-tarfile dist/*.deb | tar -xO ./lib/systemd/system/ledge.service | grep -E '^(SystemCallFilter|MemoryDeny)' | tr '\n' '|' | sed 's/.*/<&>/'`: {
			"<SystemCallFilter=@system-service seccomp landlock_create_ruleset landlock_add_rule landlock_restrict_self|>",
		},
		`chmod -R a+rX .; mkdir -m 777 home; cd home
		[ $UID != 0 ] || as='setpriv --reuid 65534 --regid 65534 --clear-groups'
		$as bash -ec "$QUICK_START"`: {"[]ledge ", strings.TrimPrefix(r.version, "0.0.0-")},
	} {
		got := shell(dir, script)
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s: no %q in:\n%s", script, want, got)
			}
		}
	}
}
