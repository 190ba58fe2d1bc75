package host

import (
	"errors"
	"log/slog"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/guard"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
)

// traceLine tells the exchange's tails, if it has any, of a line.
func (x *Exchange) traceLine(line *wire.Line) {
	x.mu.Lock()
	defer x.mu.Unlock()
	switch {
	case x.trace == nil:
	case line.Exception != "":
		x.trace.Throw(clip(line.Exception))
	case line.Level == slog.LevelInfo && !line.Info:
		x.trace.Log("log", clip(line.Text), line.Arguments)
	default:
		x.trace.Log(strings.ToLower(line.Level.String()), clip(line.Text), line.Arguments)
	}
}

// traceFailure tells them what went wrong, if anything. The lock is held.
func (x *Exchange) traceFailure(err error) {
	failure, blamed := errors.AsType[*ScriptError](err)
	switch {
	case x.trace == nil || err == nil:
	case !blamed:
		x.trace.Fail(invoke.OutcomeCanceled)
	case failure.declined && x.call.Origin != nil:
	default:
		x.trace.Throw(strings.TrimPrefix(failure.Reason, "uncaught "))
		x.trace.Fail(outcomeOf(failure.Reason))
	}
}

// outcomeOf cannot be fooled by an exception, whose reason begins "uncaught".
func outcomeOf(reason string) invoke.Outcome {
	switch {
	case strings.HasPrefix(reason, guard.ErrCPU.Error()):
		return invoke.OutcomeCPU
	case strings.HasPrefix(reason, guard.ErrMemory.Error()):
		return invoke.OutcomeMemory
	}
	return invoke.OutcomeException
}
