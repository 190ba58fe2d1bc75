package urlpattern

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nlnwa/whatwg-url/url"

	"github.com/ledgestore/ledge/functions/internal/weburl"
)

// The functions here each put a non-empty piece of a URL in the form that the
// URL parser would give it, most of them by setting it on a URL.

func blankURL() *url.Url {
	u, _ := weburl.Parse("https://blank.invalid/") // a constant that is valid
	return u
}

func defaultPorts() map[string]string {
	return map[string]string{"http": "80", "https": "443", "ws": "80", "wss": "443", "ftp": "21", "file": ""}
}

func canonicalProtocol(text string) (string, error) {
	u, err := weburl.Parse(text + "://blank.invalid/")
	if err != nil {
		return "", fmt.Errorf("%.50q cannot be in a scheme", text)
	}
	return u.Scheme(), nil
}

func canonicalUserInfo(text string) (string, error) {
	u := blankURL()
	u.SetUsername(text)
	return u.Username(), nil
}

func canonicalHostname(text string) (string, error) {
	u := blankURL()
	if _, err := url.NewParser().BasicParser(text, nil, u, url.StateHostname); err != nil || hasPort(text) {
		return "", fmt.Errorf("%.50q cannot be in a host name", text)
	}
	return u.Hostname(), nil
}

func hasPort(host string) bool {
	if i := strings.IndexAny(host, `/?#\`); i >= 0 {
		host = host[:i]
	}
	return strings.LastIndexByte(host, ':') > strings.LastIndexByte(host, ']')
}

func canonicalIPv6(text string) (string, error) {
	if strings.Trim(text, "0123456789abcdefABCDEF[]:") != "" {
		return "", fmt.Errorf("%.50q cannot be in an IPv6 address", text)
	}
	return strings.ToLower(text), nil
}

func canonicalPort(text string) (string, error) {
	text = withoutBreaks(text)
	port, err := strconv.ParseUint(strings.TrimSuffix(text, strings.TrimLeft(text, "0123456789")), 10, 16)
	if err != nil {
		return "", errors.New("a port must be a number up to 65535")
	}
	return strconv.FormatUint(port, 10), nil
}

func canonicalPath(text string) (string, error) {
	const lead = "/-" // so that no slash is added, and leading dots are not a segment
	u := blankURL()
	if text[0] == '/' {
		u.SetPathname(text)
		return u.Pathname(), nil
	}
	u.SetPathname(lead + text)
	path := u.Pathname()
	return path[min(len(lead), len(path)):], nil
}

func canonicalOpaquePath(text string) (string, error) {
	var path []byte
	for _, c := range []byte(withoutBreaks(text)) {
		switch {
		case c == '?' || c == '#':
			return string(path), nil
		case c < ' ' || c > '~':
			path = fmt.Appendf(path, "%%%02X", c)
		default:
			path = append(path, c)
		}
	}
	return string(path), nil
}

func canonicalSearch(text string) (string, error) {
	u := blankURL()
	u.SetSearch("?" + text)
	return u.Query(), nil
}

func canonicalHash(text string) (string, error) {
	u := blankURL()
	u.SetHash("#" + text)
	return u.Fragment(), nil
}

func withoutBreaks(text string) string {
	return strings.NewReplacer("\t", "", "\n", "", "\r", "").Replace(text)
}
