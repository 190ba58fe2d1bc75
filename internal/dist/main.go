// Dist builds the release archives and Debian packages, with Go alone. It is run
// from the top of the repository, by make dist:
//
//	go run ./internal/dist OS/ARCH...
package main

import (
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// release is one built binary, and where its packages go.
type release struct {
	source   string // the repository
	binary   string
	version  string // without the v
	os, arch string
	date     time.Time // of the commit, so that the same one gives the same bytes
}

func main() {
	if err := run(strings.Fields(strings.ReplaceAll(strings.Join(os.Args[1:], " "), ",", " "))); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(platforms []string) error {
	known := []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"}
	if len(platforms) == 0 {
		platforms = known
	}
	for _, platform := range platforms {
		if !slices.Contains(known, platform) {
			return fmt.Errorf("the platform %q is not one of %s", platform, strings.Join(known, ", "))
		}
	}
	scratch, err := os.MkdirTemp("", "ledge-dist-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // it is only scratch

	binary := filepath.Join(scratch, "ledge")
	for _, platform := range platforms {
		if err := build(platform, binary); err != nil {
			return fmt.Errorf("build for %s: %w", platform, err)
		}
		if err := pack(".", binary, "dist"); err != nil {
			return fmt.Errorf("pack for %s: %w", platform, err)
		}
	}
	return nil
}

func build(platform, binary string) error {
	system, arch, _ := strings.Cut(platform, "/")
	stamp := exec.Command("git", "rev-parse", "HEAD").Run() == nil // whatever GOFLAGS says, if there is a commit to name
	command := exec.Command("go", "build", "-trimpath", fmt.Sprint("-buildvcs=", stamp), "-ldflags=-s -w", "-o", binary, "./cmd/ledge")
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	command.Stderr = os.Stderr
	return command.Run()
}

// pack writes a binary's packages into a folder, and brings its checksums up to date.
func pack(source, binary, out string) error {
	r, err := describe(source, binary)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil { //nolint:gosec // releases are public
		return err
	}
	packages := map[string]func() ([]byte, error){r.name() + ".tar.gz": r.archive}
	if r.os == "linux" {
		packages[r.name()+".deb"] = r.debian
	}
	for name, assemble := range packages {
		content, err := assemble()
		if err == nil {
			err = publish(filepath.Join(out, name), content)
		}
		if err != nil {
			return err
		}
	}
	return sum(out)
}

// describe takes the version from the binary, where go build put that of the
// commit, so that the packages and ledge version cannot disagree.
func describe(source, binary string) (release, error) {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return release{}, err
	}
	settings := map[string]string{}
	for _, s := range info.Settings {
		settings[s.Key] = s.Value
	}
	r := release{source: source, binary: binary, os: settings["GOOS"], arch: settings["GOARCH"]}
	var tagged bool
	if r.version, tagged = strings.CutPrefix(info.Main.Version, "v"); !tagged {
		r.version = "0.0.0-devel"
	}
	if r.date, err = time.Parse(time.RFC3339, settings["vcs.time"]); err != nil {
		r.date = time.Now().Truncate(time.Second)
	}
	return r, nil
}

func (r release) name() string { return "ledge_" + r.version + "_" + r.os + "_" + r.arch }

// sum lists every package in the folder, as sha256sum does.
func sum(out string) error {
	paths, err := filepath.Glob(filepath.Join(out, "ledge_*"))
	var list []byte
	for _, path := range paths {
		content, readErr := os.ReadFile(path)
		list, err = fmt.Appendf(list, "%x  %s\n", sha256.Sum256(content), filepath.Base(path)), errors.Join(err, readErr)
	}
	if err != nil {
		return err
	}
	return publish(filepath.Join(out, "SHA256SUMS"), list)
}

func publish(path string, content []byte) error {
	fmt.Println(path)
	return os.WriteFile(path, content, 0o644) //nolint:gosec // releases are public
}
