package assets

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

const indexPage = "/index.html"

// target is what a path stands for: a file, another path, or neither.
type target struct {
	file    string
	status  int
	movedTo string
}

func (s *Site) has(path string) bool {
	_, ok := s.files[path]
	return ok
}

// resolve gives each HTML page one address, as html_handling spells it, and
// leads its other spellings there. A page whose address another file has taken
// stays where it is.
func (s *Site) resolve(path string, mayMove bool) target {
	found := func(file string) target { return target{file: file, status: http.StatusOK} }
	if s.has(path) && (s.html == none || !strings.HasSuffix(path, ".html")) {
		return found(path)
	}
	for _, page := range s.pagesAt(path) {
		switch address := s.addressOf(page); {
		case !s.has(page):
		case address == path:
			return found(page)
		case mayMove && s.resolve(address, false).file == page:
			return target{movedTo: address}
		case page == path:
			return found(page)
		}
	}
	return target{}
}

// pagesAt lists the pages that a path may mean, the likeliest first.
func (s *Site) pagesAt(path string) (pages []string) {
	if s.html == none {
		return nil
	}
	for _, suffix := range []string{indexPage, "/index", "/"} {
		if stem, ok := strings.CutSuffix(path, suffix); ok {
			return []string{stem + indexPage, stem + ".html", path + indexPage}
		}
	}
	if stem, ok := strings.CutSuffix(path, ".html"); ok {
		pages = []string{path, stem + indexPage}
	}
	return append(pages, path+".html", path+indexPage)
}

func (s *Site) addressOf(page string) string {
	stem, folder := strings.CutSuffix(page, indexPage)
	if !folder {
		stem = strings.TrimSuffix(page, ".html")
	}
	if stem == "" || s.html == forceSlash || folder && s.html == autoSlash {
		return stem + "/"
	}
	return stem
}

// fallback applies not_found_handling.
func (s *Site) fallback(path string) target {
	if s.notFound == singlePage && s.has(indexPage) {
		return target{file: indexPage, status: http.StatusOK}
	}
	for path = path[:min(len(path), limits.AssetPathBytes)]; s.notFound == errorPage && path != ""; {
		path = path[:max(0, strings.LastIndexByte(path, '/'))]
		if page := path + "/404.html"; s.has(page) {
			return target{file: page, status: http.StatusNotFound}
		}
	}
	return target{}
}

// decodePath also makes one slash of several.
func decodePath(path string) string {
	if strings.HasPrefix(path, "/") && !strings.Contains(path, "%") && !strings.Contains(path, "//") {
		return path
	}
	out := []byte{'/'}
	for segment := range strings.SplitAfterSeq(path, "/") {
		if decoded, err := url.PathUnescape(segment); err == nil {
			segment = decoded
		}
		for _, c := range []byte(segment) {
			if c != '/' || out[len(out)-1] != '/' {
				out = append(out, c)
			}
		}
	}
	return string(out)
}

// encodePath is JavaScript's encodeURIComponent, for each segment.
func encodePath(path string) string {
	return escape(path, func(c byte) bool {
		return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || strings.IndexByte("/-_.!~*'()", c) >= 0
	})
}
