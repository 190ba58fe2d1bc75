package pipeline

import (
	"context"
	"net/http"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/web"
)

const (
	parallelDeletes         = 256 // deletes that wait together share a sync
	parallelScriptedDeletes = 16  // leaves the script room for other callers
)

// Delete removes the object, and returns a finished response: 204, or what
// else below 400 a script chose. A missing key is no error.
func (s *Session) Delete(ctx context.Context, conditions Conditions) (*web.Response, error) {
	if s.scripted() {
		return s.deleteThroughScript(ctx, s.call.Key, conditions)
	}
	if err := s.Store().Delete(ctx, s.Bucket, s.call.Key, conditions.onDelete()); err != nil {
		return nil, err
	}
	return &web.Response{Status: http.StatusNoContent}, nil
}

// Deletion is one key of a batch.
type Deletion struct {
	Key string
	If  Conditions
}

// DeleteAll authorizes and deletes each key by itself, and returns their
// outcomes in the same order.
func (s *Session) DeleteAll(ctx context.Context, batch []Deletion) []error {
	var group errgroup.Group
	group.SetLimit(parallelDeletes)
	if s.scripted() {
		group.SetLimit(parallelScriptedDeletes)
	}
	outcomes := make([]error, len(batch))
	for i, d := range batch {
		group.Go(func() error {
			outcomes[i] = s.deleteOne(ctx, d)
			return nil
		})
	}
	_ = group.Wait() // the errors are in outcomes
	return outcomes
}

func (s *Session) deleteOne(ctx context.Context, d Deletion) error {
	switch {
	case !s.Allowed(access.DeleteObject, d.Key):
		return access.ErrDenied
	case !s.scripted():
		return s.Store().Delete(ctx, s.Bucket, d.Key, d.If.onDelete())
	case hasDotSegment(d.Key):
		return ErrDotSegment
	}
	response, err := s.deleteThroughScript(ctx, d.Key, d.If)
	if err != nil {
		return err
	}
	return requireSuccess(response)
}
