package pipeline

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/nearcache"
	"github.com/ledgestore/ledge/internal/web"
)

// exchange is one run of a bucket's script.
//
// The script gets a plain GET, PUT or DELETE. What its Request cannot carry
// stays here, and origin puts it back when the script fetches: the client's
// conditions, checksums, keys, ACL and lock, and the parts of an upload. The
// fetches may be concurrent, and may outlive the answer.
type exchange struct {
	*Session
	key     string
	request *web.Request

	put         blobstore.PutOptions // the client's, on a PUT
	deleteIf    blobstore.Condition  // the client's, on a DELETE
	customerKey []byte               // the client's, on a GET
	algorithm   checksum.Algorithm   // the checksum that a PUT stores
	inbound     *inbound             // set if the body comes from the client
	assembly    *blobstore.Assembly  // set if the body is an upload's parts
	lister      lister               // set for a listing
	near        *nearcache.Cache     // set if an edge node may answer the client by itself

	// The request's body is only lent. A fetch that stores it holds loan.
	loan     sync.Mutex
	returned bool

	mu   sync.Mutex
	done fetched
}

// fetched is what the script's fetches have done.
type fetched struct {
	count     int
	failure   error               // the latest
	missing   bool                // the exchange's own key was not found
	objects   []*blobstore.Object // those read
	stored    *blobstore.Object   // what stands for the client's write
	deleted   blobstore.Deleted   // what the client's delete did
	unapplied error               // why the client's write or delete was last tried in vain
	completed bool                // the assembly became an object
}

func (s *Session) newExchange(method string) *exchange {
	return &exchange{Session: s, key: s.call.Key, request: scriptRequest(s.call, method)}
}

func (x *exchange) record(change func(*fetched)) {
	x.mu.Lock()
	defer x.mu.Unlock()
	change(&x.done)
}

func (x *exchange) fetched() fetched {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.done
}

// attempted notes how a fetch of the client's write or delete ended. A script
// that adds conditions of its own is left to deal with their being false.
func (x *exchange) attempted(r *web.Request, err error) {
	if err != nil && Status(err) < http.StatusInternalServerError && ConditionsOf(r.Header) != (Conditions{}) {
		err = nil
	}
	x.record(func(done *fetched) { done.unapplied = err })
}

// operation names what the script sees rather than what the client called, so
// a guard on "PutObject" also holds for copies and multipart uploads.
func (x *exchange) operation() string {
	switch {
	case x.lister != nil:
		return "ListObjects"
	case x.request.Method == http.MethodPut:
		return "PutObject"
	case x.request.Method == http.MethodDelete:
		return "DeleteObject"
	default:
		return "GetObject"
	}
}

// run calls the script. An answer of 400 or more comes back as a *Refusal.
func (x *exchange) run(ctx context.Context) (invoke.Result, error) {
	x.near = nearcache.From(ctx)
	name := x.Bucket.Config.Script.Name
	result, err := invoke.Result{}, invoke.ErrNoScript
	if x.pipeline.scripts != nil {
		result, err = x.pipeline.scripts.Run(ctx, invoke.Call{
			Script: name, Request: x.request, Origin: x.origin,
			Bucket: &invoke.BucketEvent{
				Bucket: x.Bucket.Name, Key: x.key, Operation: x.operation(), Caller: x.call.Caller.User,
				Bound: x.Bucket.Config.Script.Anonymous,
			},
		})
	}
	if err != nil {
		return invoke.Result{}, fmt.Errorf("script %q of bucket %q: %w", name, x.Bucket.Name, err)
	}
	answer := result.Response
	if bound, ok := answer.Body.(*egress); ok {
		answer.Body = bound.body // from a binding: its bytes are counted once, as they leave
	}
	answer.Header = slices.DeleteFunc(slices.Clone(answer.Header), isFraming)
	if answer.Status >= http.StatusBadRequest {
		return invoke.Result{}, x.refusal(answer)
	}
	return result, nil
}

// runToEnd is run for a short answer, which is read whole so that the script
// has finished with the request's body when it returns.
func (x *exchange) runToEnd(ctx context.Context) (*web.Response, error) {
	defer x.endLoan()
	result, err := x.run(ctx)
	if err != nil {
		return nil, err
	}
	answer := result.Response
	body, err := drain(answer)
	if err != nil {
		return nil, err
	}
	if answer.Status < http.StatusMultipleChoices {
		if err := x.overlooked(ctx); err != nil {
			return nil, err
		}
	}
	answer.Body, answer.Length = nil, int64(len(body))
	if len(body) > 0 {
		answer.Body = web.NewBuffer(body)
	}
	return answer, nil
}

// overlooked returns the failure of a write or delete that the script reported
// as a success.
func (x *exchange) overlooked(ctx context.Context) error {
	x.endLoan()
	err := x.fetched().unapplied
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		return fmt.Errorf("script %q of bucket %q: %w: it answered without awaiting its fetch",
			x.Bucket.Config.Script.Name, x.Bucket.Name, invoke.ErrFailed)
	}
	return err
}

// endLoan waits for a fetch that is storing the request's body, and bars later ones.
func (x *exchange) endLoan() {
	x.loan.Lock()
	defer x.loan.Unlock()
	x.returned = true
}
