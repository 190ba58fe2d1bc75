package main

import (
	"embed"
	"errors"
	"fmt"
	"strings"
)

//go:embed debian
var debianFiles embed.FS

// debian returns a .deb: an ar archive of a version, the control files and the data.
func (r release) debian() ([]byte, error) {
	data, err := r.contents("usr/bin", "usr/share/doc/ledge")
	if err != nil {
		return nil, err
	}
	control := tree{}
	add := func(to tree, path, name string, mode int64) {
		content, readErr := debianFiles.ReadFile("debian/" + name)
		to[path], err = file{content, mode}, errors.Join(err, readErr)
	}
	add(data, "lib/systemd/system/ledge.service", "ledge.service", plain)
	add(data, "etc/ledge/ledge.toml", "ledge.toml", plain)
	add(control, "control", "control", plain)
	for _, script := range []string{"postinst", "prerm", "postrm"} {
		add(control, script, script, executable)
	}
	size := 0
	for _, f := range data {
		size += len(f.content)
	}
	// Debian reads a hyphen as the start of its own revision, and sorts a tilde before a release.
	fields := fmt.Appendf(control["control"].content, "Version: %s\nArchitecture: %s\nInstalled-Size: %d\n", strings.ReplaceAll(r.version, "-", "~"), r.arch, size>>10)
	control["control"], control["conffiles"] = file{fields, plain}, file{[]byte("/etc/ledge/ledge.toml\n"), plain}

	controlTar, controlErr := r.tarball(control, "./")
	dataTar, dataErr := r.tarball(data, "./")
	deb := r.member([]byte("!<arch>\n"), "debian-binary", []byte("2.0\n"))
	return r.member(r.member(deb, "control.tar.gz", controlTar), "data.tar.gz", dataTar), errors.Join(err, controlErr, dataErr)
}

// member appends a file to an ar archive.
func (r release) member(ar []byte, name string, content []byte) []byte {
	ar = append(fmt.Appendf(ar, "%-16s%-12d%-6d%-6d%-8o%-10d`\n", name, r.date.Unix(), 0, 0, 0o100000|plain, len(content)), content...)
	if len(content)%2 == 1 {
		ar = append(ar, '\n')
	}
	return ar
}
