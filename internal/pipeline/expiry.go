package pipeline

import (
	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
)

// AddExpiration adds x-amz-expiration if a lifecycle rule will expire o.
func (s *Session) AddExpiration(*web.Header, *blobstore.Object) {}
