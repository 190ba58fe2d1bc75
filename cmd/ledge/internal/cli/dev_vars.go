package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/wrangler"
)

// devVarsFiles lists where the values for development may be. The first that exists counts.
func devVarsFiles(path, env string) []string {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		path = filepath.Dir(path)
	}
	file := filepath.Join(path, wrangler.DevVars)
	if env == "" {
		return []string{file}
	}
	return []string{file + "." + env, file}
}

// readDevVars returns those values as secrets that stand in for real ones.
func readDevVars(path, env string) (secrets []functions.Binding, _ error) {
	for _, name := range devVarsFiles(path, env) {
		values, err := readDotenv(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			secrets = append(secrets, functions.Binding{Name: key, Kind: functions.SecretBinding, Text: *values[key], Dev: true})
		}
		break
	}
	return secrets, nil
}

func readDotenv(name string) (map[string]*string, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := readSecretText(file)
	if err != nil {
		return nil, err
	}
	return parseDotenv(text)
}

// overlay puts over in place of the bindings that have the same names.
func overlay(bindings, over []functions.Binding) []functions.Binding {
	return append(slices.DeleteFunc(bindings, func(b functions.Binding) bool {
		return slices.ContainsFunc(over, func(o functions.Binding) bool { return o.Name == b.Name })
	}), over...)
}
