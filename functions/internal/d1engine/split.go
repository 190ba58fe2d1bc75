package d1engine

import (
	"slices"
	"strings"
)

// token returns the next word or sign of SQL, in which a quoted text is one, and
// what follows it. It returns "" at the end.
func token(sql string) (word, rest string) {
	for {
		sql = strings.TrimLeft(sql, " \t\n\f\r\ufeff")
		switch {
		case sql == "":
			return "", ""
		case strings.HasPrefix(sql, "--"):
			_, sql, _ = strings.Cut(sql, "\n")
		case strings.HasPrefix(sql, "/*"):
			_, sql, _ = strings.Cut(sql[2:], "*/")
		default:
			n := tokenLength(sql)
			return sql[:n], sql[n:]
		}
	}
}

func tokenLength(sql string) int {
	if kind := strings.IndexByte("'\"`[", sql[0]); kind >= 0 {
		if end := strings.IndexByte(sql[1:], "'\"`]"[kind]); end >= 0 {
			return end + 2 // a doubled quote reads as two texts, which is as good
		}
		return len(sql)
	}
	n := 0
	for n < len(sql) && inWord(sql[n]) {
		n++
	}
	return max(n, 1)
}

func inWord(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '$' || c >= 0x80
}

// verb returns the first word of a statement in upper case, or "" if it has none.
func verb(statement string) string {
	word, _ := token(statement)
	if word == ";" {
		return ""
	}
	return strings.ToUpper(word)
}

// pragma returns, in lower case, the name and any value of a statement that is a PRAGMA.
func pragma(statement string) (name, value string) {
	if verb(statement) != "PRAGMA" {
		return "", ""
	}
	var words []string
	for word, rest := token(strings.ToLower(statement)); word != "" && len(words) < 2; word, rest = token(rest) {
		if !slices.Contains([]string{"pragma", "main", ".", "=", "(", ")", ";"}, word) {
			words = append(words, strings.Trim(word, "'\"`[]"))
		}
	}
	words = append(words, "", "")
	return words[0], words[1]
}

func isOn(value string) bool { return slices.Contains([]string{"1", "on", "yes", "true"}, value) }

func isTrigger(statement string) bool {
	for word, rest := token(statement); ; word, rest = token(rest) {
		switch strings.ToUpper(word) {
		case "EXPLAIN", "QUERY", "PLAN", "CREATE", "TEMP", "TEMPORARY":
		default:
			return strings.EqualFold(word, "TRIGGER")
		}
	}
}

// cut takes the first statement off sql. If no semicolon ends one, that is all of
// sql. A trigger's body has semicolons of its own, and ends at "; END ;".
func cut(sql string) (statement, rest string, ended bool) {
	trigger := isTrigger(sql)
	var last, beforeLast string
	for word, rest := token(sql); word != ""; word, rest = token(rest) {
		if word == ";" && (!trigger || beforeLast == ";" && strings.EqualFold(last, "END")) {
			return sql[:len(sql)-len(rest)], rest, true
		}
		last, beforeLast = word, last
	}
	return sql, "", false
}

// next returns the first statement of sql that is not empty, or "".
func next(sql string) (statement, rest string) {
	for sql != "" {
		if statement, sql, _ = cut(sql); verb(statement) != "" {
			return statement, sql
		}
	}
	return "", ""
}
