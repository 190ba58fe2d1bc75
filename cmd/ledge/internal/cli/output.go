package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// report prints result as JSON if that was asked for, and otherwise what
// describe writes, with tabs aligned into columns.
func (a *app) report(result any, describe func(w io.Writer)) error {
	if a.json {
		encoder := json.NewEncoder(a.Stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(result)
	}
	var text bytes.Buffer
	describe(&text)
	columns := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(columns, printable(text.String())); err != nil {
		return err
	}
	return columns.Flush()
}

// printable keeps text that came from a script or a server from driving the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// quote makes text one word for a POSIX shell.
func quote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@+,"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// size spells a number of bytes for people.
func size(n int64) string {
	if n < 1024 {
		return fmt.Sprintf("%d B", n)
	}
	value, unit := float64(n)/1024, 0
	for ; value >= 1023.95; unit++ {
		value /= 1024
	}
	return fmt.Sprintf("%.1f %ciB", value, "KMGTPE"[unit])
}

// cell keeps text to one cell of a table, quoting it if it would not stay there.
func cell(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// count spells a number of things.
func count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return strconv.Itoa(n) + " " + thing
}

// note tells a person what is going on. It is no part of the result.
func (a *app) note(text string) {
	if !a.json {
		fmt.Fprintln(a.Stderr, printable(text))
	}
}
