package pipeline

import (
	"context"

	"github.com/ledgestore/ledge/internal/cors"
)

// CORS returns a bucket's rules for other origins. It asks for no rights: a
// preflight carries no credentials, and a page must be able to read a refusal.
func (p *Pipeline) CORS(ctx context.Context, bucket string) ([]cors.Rule, error) {
	b, err := p.blobs.Bucket(ctx, bucket)
	if err != nil {
		return nil, err
	}
	return b.Config.CORS, nil
}
