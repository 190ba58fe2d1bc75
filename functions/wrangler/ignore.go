package wrangler

import (
	"path"
	"slices"
	"strings"
)

// ignores is a .assetsignore file, which has the syntax of .gitignore.
type ignores []ignore

type ignore struct {
	segments   []string
	except     bool
	folderOnly bool
}

func parseIgnores(text string) (list ignores) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		var rule ignore
		line, rule.except = strings.CutPrefix(line, "!")
		line, rule.folderOnly = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		if strings.HasSuffix(line, "/**") {
			line += "/*" // what is inside, but not the folder
		}
		line = strings.ReplaceAll(strings.ToLower(line), "[!", "[^")
		rule.segments = strings.Split(strings.TrimPrefix(line, "/"), "/")
		list = append(list, rule)
	}
	return list
}

// match lets the last line that matches decide. Like wrangler, it ignores case.
func (list ignores) match(file string, folder bool) bool {
	names := strings.Split(strings.ToLower(file[1:]), "/")
	for _, rule := range slices.Backward(list) {
		if (folder || !rule.folderOnly) && rule.covers(names) {
			return !rule.except
		}
	}
	return false
}

// covers goes back only to the latest **, which keeps it from taking exponential time.
func (rule ignore) covers(names []string) bool {
	segments, star, resume := rule.segments, -1, 0
	s := 0
	for n := 0; n < len(names); {
		switch {
		case s < len(segments) && segments[s] == "**":
			star, resume = s, n
			s++
		case s < len(segments) && fits(segments[s], names[n]):
			s, n = s+1, n+1
		case star < 0:
			return false
		default:
			resume++
			s, n = star+1, resume
		}
	}
	return s == len(segments)
}

func fits(pattern, name string) bool {
	ok, _ := path.Match(pattern, name) // a malformed pattern matches nothing, as in git
	return ok
}
