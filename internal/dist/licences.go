package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// licences gathers the terms of the modules in the binary, most of which ask to go with it.
func (r release) licences() (file, error) {
	list := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}", "./cmd/ledge")
	list.Dir, list.Env, list.Stderr = r.source, append(os.Environ(), "CGO_ENABLED=0", "GOOS="+r.os, "GOARCH="+r.arch), os.Stderr
	output, err := list.Output()
	if err != nil {
		return file{}, fmt.Errorf("list the modules: %w", err)
	}
	terms := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)
	var text []byte
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(output)))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return file{}, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !terms.MatchString(entry.Name()) {
				continue
			}
			content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return file{}, err
			}
			text = fmt.Appendf(text, "======== %s, %s\n\n%s\n\n", module, entry.Name(), content)
		}
	}
	return file{text, plain}, nil
}
