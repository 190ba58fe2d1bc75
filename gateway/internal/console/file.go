package console

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/internal/web"
)

// file is one of the console's, ready to send.
type file struct {
	contentType string
	content     []byte
	etag        string
}

func newFile(contentType string, content []byte) file {
	return file{contentType: contentType, content: content, etag: fmt.Sprintf(`"%.16x"`, sha256.Sum256(content))}
}

// respond has browsers ask again each time, so that an upgrade shows at once.
func (f file) respond(r *web.Request) *web.Response {
	response := &web.Response{Status: http.StatusNotModified}
	if !strings.Contains(r.Header.Get("if-none-match"), f.etag) {
		response = web.NewResponse(http.StatusOK, f.contentType, f.content)
	}
	response.Header = append(response.Header, web.Header{
		{Name: "etag", Value: f.etag},
		{Name: "cache-control", Value: "no-cache"},
		{Name: "content-security-policy", Value: policy},
		{Name: "cross-origin-opener-policy", Value: "same-origin"},
		{Name: "cross-origin-resource-policy", Value: "same-origin"},
		{Name: "referrer-policy", Value: "no-referrer"},
		{Name: "x-content-type-options", Value: "nosniff"},
	}...)
	return response
}
