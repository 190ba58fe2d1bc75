package webapi

import (
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/mimetype"
	"github.com/ledgestore/ledge/internal/web"
)

const dataScheme = "data:"

// dataResponse is the Fetch standard's "data: URL processor".
func (s *Scope) dataResponse(request *request) *response {
	address, _, _ := strings.Cut(request.url, "#")
	mediaType, text, ok := strings.Cut(address[len(dataScheme):], ",")
	data := percentDecode(text)
	if i := strings.LastIndexByte(mediaType, ';'); ok && i >= 0 && strings.EqualFold(strings.TrimSpace(mediaType[i+1:]), "base64") {
		mediaType = mediaType[:i]
		data, ok = forgivingBase64(string(data))
	}
	if !ok {
		panic(s.NewTypeError("Invalid data URL: %.200q", address))
	}
	if mediaType = strings.TrimSpace(mediaType); strings.HasPrefix(mediaType, ";") {
		mediaType = "text/plain" + mediaType
	}
	if mediaType = mimetype.Normal(mediaType); mediaType == "" {
		mediaType = "text/plain;charset=US-ASCII"
	}
	r := &response{status: http.StatusOK, statusText: http.StatusText(http.StatusOK), url: address}
	r.headers = &headers{fields: web.Header{{Name: "content-type", Value: mediaType}}, immutable: true}
	if request.method != http.MethodHead {
		r.body = newBody(loop.Bytes(data))
	}
	return r
}
