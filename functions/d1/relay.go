package d1

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ledgestore/ledge/internal/access"
)

// transferService answers for a node's imports and exports, since a client's polls may reach any node.
const transferService = "d1-transfers"

type inquiry struct {
	Namespace uint64
	ID        string
}

type report struct {
	Progress
	Failure string
	Kind    int // in failureKinds, or -1
}

func failureKinds() []error {
	return []error{ErrSQL, ErrNoFile, ErrNoTransfer, ErrBusy, ErrInterrupted, access.ErrDenied}
}

// reportedError is the failure of a transfer on another node.
type reportedError struct {
	text string
	kind error
}

func (e reportedError) Error() string { return e.text }
func (e reportedError) Unwrap() error { return e.kind }

func (s *Store) answerInquiry(ctx context.Context, request []byte) ([]byte, error) {
	var q inquiry
	if err := json.Unmarshal(request, &q); err != nil {
		return nil, err
	}
	progress, err := s.transfers.await(ctx, q.Namespace, q.ID)
	r := report{Progress: progress, Kind: slices.IndexFunc(failureKinds(), func(kind error) bool { return errors.Is(err, kind) })}
	if err != nil {
		r.Failure = err.Error()
	}
	return json.Marshal(r)
}

// inquire is Await for a transfer on another node.
func (s *Store) inquire(ctx context.Context, node string, q inquiry) (Progress, error) {
	request, err := json.Marshal(q)
	if err != nil {
		return Progress{}, err
	}
	reply, err := s.cfg.Cluster.Call(ctx, node, transferService, request)
	if err != nil {
		return Progress{}, cmp.Or(ctx.Err(), fmt.Errorf("%w: its node does not answer, and an import takes effect whole or not at all", ErrNoTransfer))
	}
	var r report
	if err := json.Unmarshal(reply, &r); err != nil || r.Failure == "" {
		return r.Progress, err
	}
	failure := reportedError{text: r.Failure}
	if kinds := failureKinds(); r.Kind >= 0 && r.Kind < len(kinds) {
		failure.kind = kinds[r.Kind]
	}
	return r.Progress, failure
}
