package site

import (
	"context"
	"errors"
	"net/http"

	"github.com/ledgestore/ledge/gateway/internal/compress"
	"github.com/ledgestore/ledge/internal/web"
)

// CompressAsset treats a script's static file as it would a site's. An id must
// never stand for two contents. On failure the response is closed.
func (s *Site) CompressAsset(ctx context.Context, r *web.Request, response *web.Response, id string) error {
	if !compressible(response.Header) {
		return nil
	}
	varyByCoding(&response.Header)
	coding := compress.Negotiate(r.Header.Get("accept-encoding"))
	if n := response.Length; coding == compress.Identity || response.Status != http.StatusOK || n < minCompressBytes || n > maxCompressBytes {
		return nil
	}
	data, err := s.compressed.Encode(ctx, "asset "+id, coding, response.Body)
	if err = errors.Join(err, response.Close()); err != nil {
		return err
	}
	markEncoded(&response.Header, coding)
	response.Body, response.Length = web.NewBuffer(data), int64(len(data))
	return nil
}
