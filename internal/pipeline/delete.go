package pipeline

import (
	"context"
	"net/http"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/web"
)

const (
	parallelDeletes         = 256 // deletes that wait together share a sync
	parallelScriptedDeletes = 16  // leaves the script room for other callers
)

// Delete removes the object or the version that the call names, and returns a
// finished response: 204, or what else below 400 a script chose. A missing key
// is no error.
func (s *Session) Delete(ctx context.Context, conditions Conditions) (*web.Response, error) {
	if s.scripted() {
		return s.deleteThroughScript(ctx, conditions)
	}
	deleted, err := s.deleteStored(ctx, s.deleteCondition(conditions))
	if err != nil {
		return nil, err
	}
	return noContent(deleted), nil
}

// deleteCondition lets a key that is already gone satisfy If-Match, unless the
// delete would then leave a marker.
func (s *Session) deleteCondition(c Conditions) blobstore.Condition {
	if s.call.Version == "" && s.Bucket.Config.Versioning != blobstore.Unversioned {
		return c.onChange(ErrPrecondition)
	}
	return c.onChange(nil)
}

// deleteStored reports a version only if the call named it or left a marker.
func (s *Session) deleteStored(ctx context.Context, condition blobstore.Condition) (blobstore.Deleted, error) {
	if condition != nil {
		if err := s.demand(ctx); err != nil {
			return blobstore.Deleted{}, err
		}
	}
	deleted, err := s.Store().DeleteVersion(ctx, s.Bucket, s.call.Key, blobstore.DeleteOptions{
		Version: s.call.Version, If: condition, BypassGovernance: s.bypassesGovernance(),
	})
	if !deleted.Marker {
		deleted.Version = s.call.Version
	}
	return deleted, err
}

func noContent(deleted blobstore.Deleted) *web.Response {
	response := &web.Response{Status: http.StatusNoContent}
	describeDeleted(&response.Header, deleted)
	return response
}

func describeDeleted(h *web.Header, deleted blobstore.Deleted) {
	if deleted.Version != "" {
		h.Set(versionHeader, deleted.Version)
	}
	if deleted.Marker {
		h.Set(markerHeader, "true")
	}
}

// Deletion is one key of a batch.
type Deletion struct {
	Key, Version string
	If           Conditions
}

// Outcome is how a Deletion ended.
type Outcome struct {
	Marker string // the version of the delete marker that it added or removed
	Err    error
}

// DeleteAll authorizes and deletes each key by itself, and returns their
// outcomes in the same order.
func (s *Session) DeleteAll(ctx context.Context, batch []Deletion) []Outcome {
	var group errgroup.Group
	group.SetLimit(parallelDeletes)
	if s.scripted() {
		group.SetLimit(parallelScriptedDeletes)
	}
	outcomes := make([]Outcome, len(batch))
	for _, entries := range byKey(batch) {
		group.Go(func() error {
			for _, i := range entries {
				outcomes[i].Marker, outcomes[i].Err = s.deleteOne(ctx, batch[i])
			}
			return nil
		})
	}
	_ = group.Wait() // the errors are in outcomes
	return outcomes
}

// byKey groups a batch's positions. The versions of one key go in turn, since
// together they would only contend for its history.
func byKey(batch []Deletion) map[string][]int {
	groups := make(map[string][]int, len(batch))
	for i, d := range batch {
		groups[d.Key] = append(groups[d.Key], i)
	}
	return groups
}

func (s *Session) deleteOne(ctx context.Context, d Deletion) (marker string, err error) {
	one, err := s.admitAlso(ctx, access.DeleteObject, d.Key, d.Version, s.call.Request)
	if err != nil {
		return "", err
	}
	response, err := one.Delete(ctx, d.If)
	if err != nil {
		return "", err
	}
	if response.Header.Has(markerHeader) {
		marker = response.Header.Get(versionHeader)
	}
	return marker, requireSuccess(response)
}
