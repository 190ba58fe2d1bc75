package wrangler

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// environment returns the settings of the environment called name, and the
// name of its script. The top level is the environment with no name.
func environment(top table, name string) (config table, script string, err error) {
	all, script := top.table("env"), top.text("name")
	if name == "" {
		return top, script, nil
	}
	if _, ok := all.fields[name]; !ok {
		return table{}, "", fmt.Errorf("there is no environment %.80q; the file has %.200s", name, cmp.Or(strings.Join(all.keys(), ", "), "none"))
	}
	config = all.table(name)
	if config.fields == nil {
		config.fields = map[string]json.RawMessage{}
	}
	for key, value := range top.fields {
		if _, own := config.fields[key]; !own && inherited(key) {
			config.fields[key] = value
		}
	}
	if script != "" {
		script += "-" + name
	}
	return config, cmp.Or(config.text("name"), script), nil
}

// inherited reports whether an environment takes key from the top level. Vars
// and bindings are not, so that staging cannot reach production's data by omission.
func inherited(key string) bool {
	return slices.Contains([]string{
		"main", "compatibility_date", "compatibility_flags", "limits", "workers_dev", "keep_vars",
		"alias", "tsconfig", "jsx_factory", "jsx_fragment", "rules", "build", "no_bundle", "find_additional_modules", "node_compat",
		"route", "routes", "triggers", "assets", "site", "migrations", "exports", "wasm_modules", "text_blobs", "data_blobs",
	}, key)
}
