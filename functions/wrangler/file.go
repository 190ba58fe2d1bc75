package wrangler

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 256 << 10
	maxBrackets  = 5000 // the parsers recurse, and this bounds how deep
)

// IsProject reports whether path is for Load: a folder, or a config file.
func IsProject(path string) bool {
	info, err := os.Stat(path)
	return (err == nil && info.IsDir()) || slices.Contains([]string{".json", ".jsonc", ".toml"}, extension(path))
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// locate returns the config file that path is or holds. Of several, it prefers the one that wrangler does.
func locate(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return path, err
	}
	for _, name := range []string{"wrangler.json", "wrangler.jsonc", "wrangler.toml"} {
		file := filepath.Join(path, name)
		if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
	}
	return "", fmt.Errorf("%s has no wrangler.toml, wrangler.json or wrangler.jsonc: add one, or name a .js or .ts file", path)
}

// readJSON returns a config file of any format as plain JSON.
func readJSON(file string) ([]byte, error) {
	text, err := readText(file, maxFileBytes)
	switch {
	case err != nil:
		return nil, err
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errors.New("the file is empty")
	case bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxBrackets:
		return nil, fmt.Errorf("the file opens more than %d brackets and braces", maxBrackets)
	case extension(file) == ".toml":
		return fromTOML(text)
	}
	return hujson.Standardize(append(text, '\n')) // which ends a comment on the last line
}

func readText(file string, limit int) ([]byte, error) {
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > limit:
		return nil, fmt.Errorf("the file is larger than %d KiB", limit>>10)
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return nil, errors.New("the file is not UTF-8 text: save it as UTF-8")
	}
	// A string of several lines must not depend on the system that saved it.
	return []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))), nil
}

func fromTOML(text []byte) ([]byte, error) {
	var config map[string]any
	err := toml.Unmarshal(text, &config)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		return nil, fmt.Errorf("line %d, column %d: %w", line, column, err)
	}
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // escapes would count towards a var's size
	err = encoder.Encode(config)
	return out.Bytes(), err
}
