package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/web"
)

// originPut takes a write for the client's if it has the client's key or body.
// Any other is the script's own, and the client's conditions do not bind it.
func (x *exchange) originPut(ctx context.Context, key string, r *web.Request) (_ *web.Response, err error) {
	untouched := r.Body != nil && r.Body == x.request.Body
	clients := untouched || x.request.Method == http.MethodPut && key == x.key
	writer, err := x.admitWriter(ctx, key, r, clients)
	if err != nil {
		return nil, err
	}
	if untouched {
		x.loan.Lock() // until the outcome is recorded, for the answer to be checked against
		defer x.loan.Unlock()
	}
	if clients {
		defer func() { x.attempted(r, err) }()
	}
	options, err := x.fetchOptions(writer, r.Header, clients)
	if err != nil {
		return nil, err
	}
	var object *blobstore.Object
	if untouched {
		object, err = x.storeUntouched(ctx, key, options)
	} else {
		object, err = x.storeChanged(ctx, key, r, options, clients)
	}
	if x.inbound != nil && x.inbound.faulty(err) {
		return nil, fmt.Errorf("%w: %w", ErrInvalidArgument, err)
	}
	if err != nil {
		return nil, err
	}
	x.record(func(done *fetched) {
		if clients || done.stored == nil {
			done.stored = object
		}
		done.completed = done.completed || untouched && x.joinsParts(options)
	})
	return x.written(object, options.Encryption.Key), nil
}

// admitWriter judges the client's write by the client's headers, and any other
// by the script's.
func (x *exchange) admitWriter(ctx context.Context, key string, r *web.Request, clients bool) (*Session, error) {
	if x.assembly != nil && key == x.key {
		return x.Session, nil // a completion has no gatekeeper, and its headers came when the upload began
	}
	asked := *x.call.Request
	if !clients {
		asked.Header = r.Header
	}
	return x.admitAlso(ctx, access.PutObject, key, "", &asked)
}

// fetchOptions adds to a script's PUT what the client asked for out of its sight.
// The client's encryption covers every write, since any may derive from its bytes.
func (x *exchange) fetchOptions(writer *Session, h web.Header, clients bool) (blobstore.PutOptions, error) {
	w, err := WriteOf(h)
	if err != nil {
		return blobstore.PutOptions{}, err
	}
	o, err := writer.putOptions(w)
	if x.put.Encryption.Cipher != blobstore.Unencrypted {
		o.Encryption = x.put.Encryption
	}
	if clients {
		o.Owner, o.ACL, o.If = x.put.Owner, x.put.ACL, both(x.put.If, o.If)
		o.Retention, o.LegalHold = cmp.Or(x.put.Retention, o.Retention), cmp.Or(x.put.LegalHold, o.LegalHold)
	}
	return o, err
}

// storeUntouched does just what would have been done without a script.
// The caller holds loan.
func (x *exchange) storeUntouched(ctx context.Context, key string, options blobstore.PutOptions) (*blobstore.Object, error) {
	switch {
	case x.returned:
		return nil, errBodyGone
	case x.joinsParts(options):
		return x.Store().Complete(ctx, x.Bucket, key, x.assembly, options)
	case x.inbound != nil:
		return x.Store().Put(ctx, x.Bucket, key, x.inbound.handOver(), options)
	default:
		return x.storeBody(ctx, key, contentOf(x.request.Body, x.request.Length, x.algorithm), options)
	}
}

// joinsParts reports whether the body is an upload whose parts can stay as they
// are. They must be written again if the script asks to have them encrypted.
func (x *exchange) joinsParts(options blobstore.PutOptions) bool {
	return x.assembly != nil && options.Encryption.Cipher == x.assembly.Upload.Encryption.Cipher
}

// storeChanged stores nothing that may derive from the client's bytes until
// all of those have arrived and passed their checksums.
func (x *exchange) storeChanged(ctx context.Context, key string, r *web.Request, options blobstore.PutOptions, clients bool) (*blobstore.Object, error) {
	content := contentOf(r.Body, r.Length, x.algorithm)
	if x.inbound != nil {
		content.Verify = func(checksum.Digests) error { return x.inbound.verify(clients) }
	}
	return x.storeBody(ctx, key, content, options)
}

func contentOf(body io.Reader, length int64, algorithm checksum.Algorithm) blobstore.Content {
	if body == nil {
		body, length = http.NoBody, 0
	}
	return blobstore.Content{Body: body, Size: length, Hash: checksum.Plan{Algorithm: algorithm}}
}

// wholeObject recognizes a body that is all of a stored object, none of it read.
func wholeObject(body io.Reader) (*blobstore.Reader, bool) {
	stored, ok := body.(*blobstore.Reader)
	return stored, ok && stored.Len() == stored.Object.Size
}
