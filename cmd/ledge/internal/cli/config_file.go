package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxConfigBytes = 64 << 10

// setFromFile gives each flag that is still unset the value that a TOML file has
// under its name. Every setting is checked, also one that is overruled.
func setFromFile(flags *pflag.FlagSet, path string) error {
	settings, err := readConfig(path)
	if err != nil {
		return misuseError(err.Error())
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		flag := flags.Lookup(name)
		if flag == nil || !isSetting(flag) {
			return misuseError(fmt.Sprintf("%s: unknown setting %.80q%s", path, name, hint(flags, name, settings[name])))
		}
		if err := applySetting(flag, settings[name], filepath.Dir(path)); err != nil {
			return misuseError(fmt.Sprintf("%s: %s: %v", path, name, err))
		}
	}
	return nil
}

func readConfig(path string) (settings map[string]any, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("read the config file: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxConfigBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the config file: %w", err)
	case len(text) > maxConfigBytes:
		return nil, fmt.Errorf("%s: a config file has at most %s", path, size(maxConfigBytes))
	}
	if err = toml.Unmarshal(text, &settings); err == nil {
		return settings, nil
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		return nil, fmt.Errorf("%s:%d:%d: %w", path, line, column, err)
	}
	return nil, fmt.Errorf("%s: %w", path, err)
}

func isSetting(flag *pflag.Flag) bool { return flag.Name != "help" && flag.Name != "config" }

// hint says what an unknown setting may have been meant as.
func hint(flags *pflag.FlagSet, name string, value any) string {
	if variable := variableOf(name); slices.Contains([]string{accessKeyVar, secretKeyVar, masterKeyVar, metricsTokenVar, clusterSecretVar}, variable) {
		return ": secrets are variables only, so set " + variable
	}
	if _, table := value.(map[string]any); table {
		return ": the file has no tables, only the flags of serve as NAME = VALUE"
	}
	letters := func(s string) string {
		sorted := []byte(strings.NewReplacer("-", "", "_", "").Replace(strings.TrimSuffix(strings.ToLower(s), "s")))
		slices.Sort(sorted)
		return string(slices.Compact(sorted))
	}
	guess := ""
	flags.VisitAll(func(flag *pflag.Flag) {
		if isSetting(flag) && letters(flag.Name) == letters(name) {
			guess = fmt.Sprintf(": did you mean %q?", flag.Name)
		}
	})
	return guess
}

func applySetting(flag *pflag.Flag, value any, folder string) error {
	list, repeats := flag.Value.(pflag.SliceValue)
	items, isList := value.([]any)
	if !isList || !repeats {
		items = []any{value}
	}
	texts := make([]string, len(items))
	for i, item := range items {
		if want := tomlType(flag); want != typeOf(item) {
			return fmt.Errorf("must be %s, not %s", want, typeOf(item))
		}
		texts[i] = fmt.Sprint(item)
		switch {
		case !takesPath(flag) || texts[i] == "" || texts[i] == "-" || filepath.IsAbs(texts[i]):
		case strings.HasPrefix(texts[i], "~") || strings.HasPrefix(texts[i], "$"):
			return fmt.Errorf("no shell expands %.80q here: write the whole path", texts[i])
		default:
			texts[i] = filepath.Join(folder, texts[i])
		}
	}
	if flag.Changed {
		return nil
	}
	flag.Changed = true
	if repeats {
		return list.Replace(texts)
	}
	return flag.Value.Set(texts[0])
}

func tomlType(flag *pflag.Flag) string {
	switch flag.Value.Type() {
	case "bool":
		return typeOf(true)
	case "int", "int64":
		return typeOf(int64(0))
	}
	return typeOf("")
}

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "a string in quotes"
	case bool:
		return "true or false"
	case int64:
		return "a whole number"
	case float64:
		return "a fraction"
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	}
	return "a date or time"
}

// takesPath goes by what the flag's help calls its value.
func takesPath(flag *pflag.Flag) bool {
	kind, _ := pflag.UnquoteUsage(flag)
	return kind == "file" || kind == "folder" || kind == "path"
}
