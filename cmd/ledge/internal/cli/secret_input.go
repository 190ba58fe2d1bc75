package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// No error from this file may quote its input.

const maxSecretsBytes = 1 << 20

// readSecret takes one value from standard input, without its last line end.
func (a *app) readSecret() (string, error) {
	if tty, ok := a.Stdin.(*os.File); ok && term.IsTerminal(int(tty.Fd())) {
		fmt.Fprint(a.Stderr, "Value: ")
		defer fmt.Fprintln(a.Stderr)
		value, err := term.ReadPassword(int(tty.Fd()))
		return string(value), err
	}
	text, err := readSecretText(a.Stdin)
	if err == nil && text == "" {
		err = errors.New("the value goes on standard input, which is empty")
	}
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r"), err
}

// readSecrets takes many from the file named, or from standard input.
func (a *app) readSecrets(args []string) (secrets map[string]*string, err error) {
	input := a.Stdin
	if len(args) > 0 && args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	text, err := readSecretText(input)
	switch {
	case err != nil:
		return nil, err
	case !strings.HasPrefix(strings.TrimSpace(text), "{"):
		return parseDotenv(text)
	case json.Unmarshal([]byte(text), &secrets) != nil:
		return nil, errors.New("the JSON must be one object whose values are strings, or null to delete")
	}
	return secrets, nil
}

func readSecretText(r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxSecretsBytes+1))
	switch {
	case err != nil:
		return "", err
	case len(text) > maxSecretsBytes:
		return "", fmt.Errorf("the input is larger than %d MiB", maxSecretsBytes>>20)
	case !utf8.Valid(text):
		return "", errors.New("a secret must be UTF-8 text: encode other bytes, in base64 for example")
	}
	return string(text), nil
}

// parseDotenv reads NAME=VALUE lines. A quoted value may span lines, and
// nothing is expanded but \n between double quotes.
func parseDotenv(text string) (map[string]*string, error) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	secrets := map[string]*string{}
	for rest := text; ; {
		if rest = strings.TrimSpace(rest); rest == "" {
			return secrets, nil
		}
		line, next, _ := strings.Cut(rest, "\n")
		if line[0] == '#' {
			rest = next
			continue
		}
		name, _, assigns := strings.Cut(line, "=")
		value, next, closed := dotenvValue(strings.TrimLeft(rest[min(len(name)+1, len(rest)):], " \t"))
		name = strings.TrimSpace(strings.TrimPrefix(name, "export "))
		if !assigns || !closed || name == "" || strings.ContainsAny(name, " \t") {
			number := 1 + strings.Count(strings.TrimRight(text, " \t\n"), "\n") - strings.Count(rest, "\n")
			return nil, fmt.Errorf("line %d is not NAME=VALUE, or its quotes do not match", number)
		}
		secrets[name], rest = &value, next
	}
}

func dotenvValue(text string) (value, rest string, ok bool) {
	if text == "" || !strings.ContainsAny(text[:1], "\"'`") {
		value, rest, _ = strings.Cut(text, "\n")
		value, _, _ = strings.Cut(value, " #")
		return strings.TrimSpace(value), rest, true
	}
	value, rest, ok = strings.Cut(text[1:], text[:1])
	if text[0] == '"' {
		value = strings.ReplaceAll(value, `\n`, "\n")
	}
	after, rest, _ := strings.Cut(rest, "\n")
	after = strings.TrimSpace(after)
	return value, rest, ok && (after == "" || after[0] == '#')
}
