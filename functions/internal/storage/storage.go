// Package storage is the server's side of a script's KV and R2 bindings. It
// trusts no argument, and reaches the stores only as other callers do: through
// the KV gate and the pipeline, which meter.
package storage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	"github.com/ledgestore/ledge/functions/internal/host"
)

var (
	errArgument = errors.New("invalid argument")
	errPageSize = fmt.Errorf("%w: limit", errArgument)
	errInternal = errors.New("internal error; the server's log has the cause")
)

// with decodes an operation's arguments for the method that serves it.
func with[T any](ctx context.Context, op host.Operation, serve func(context.Context, T, host.Operation) (host.Outcome, error)) (host.Outcome, error) {
	var args T
	if err := json.Unmarshal(op.Args, &args); err != nil {
		return host.Outcome{}, fmt.Errorf("%w: %w", errArgument, err)
	}
	return serve(ctx, args, op)
}

func unknownMethod(op host.Operation) (host.Outcome, error) {
	return host.Outcome{}, fmt.Errorf("%w: there is no method %.40q", errArgument, op.Method)
}

// pageSize checks a listing's limit, which may be missing.
func pageSize(limit *int64, most int) (int, error) {
	switch {
	case limit == nil:
		return most, nil
	case *limit < 1 || *limit > int64(most):
		return 0, fmt.Errorf("%w must be from 1 to %d, not %d", errPageSize, most, *limit)
	}
	return int(*limit), nil
}

// conceal keeps the details of our own fault for the log.
func conceal(ctx context.Context, log *slog.Logger, op host.Operation, cause error) error {
	if ctx.Err() == nil {
		log.Error("a call of a binding failed", "method", op.Method, "error", cause)
	}
	return errInternal
}
