package host

import (
	"cmp"
	"errors"
	"log/slog"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/guard"
	"github.com/ledgestore/ledge/functions/internal/tail"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
)

// traceLine tells the tails, if there are any, of a line of the exchange or of one of its visits.
func (x *Exchange) traceLine(visit uint32, line *wire.Line) {
	x.mu.Lock()
	defer x.mu.Unlock()
	trace := x.trace
	if v := cmp.Or(x.visits.open[visit], x.visits.latest()); v != nil && v.trace != nil {
		trace = v.trace
	}
	switch {
	case trace == nil:
	case line.Exception != "":
		trace.Throw(clip(line.Exception))
	case line.Level == slog.LevelInfo && !line.Info:
		trace.Log("log", clip(line.Text), line.Arguments)
	default:
		trace.Log(strings.ToLower(line.Level.String()), clip(line.Text), line.Arguments)
	}
}

// traceFailure tells them what went wrong, if anything. The lock is held.
func (x *Exchange) traceFailure(err error) {
	if failure, blamed := errors.AsType[*ScriptError](err); !blamed || !failure.declined || x.call.Origin == nil {
		traceError(x.trace, err)
	}
}

func traceError(trace *tail.Recorder, err error) {
	if trace == nil || err == nil {
		return
	}
	if failure, blamed := errors.AsType[*ScriptError](err); blamed {
		trace.Throw(strings.TrimPrefix(failure.Reason, "uncaught "))
		trace.Fail(outcomeOf(failure.Reason))
	} else if fault, ok := errors.AsType[*wire.Fault](err); ok {
		trace.Throw(cmp.Or(fault.Name, "Error") + ": " + fault.Message)
	} else {
		trace.Fail(invoke.OutcomeCanceled)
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

// traceMark is the ID of the frame that begins the exchange.
func (x *Exchange) traceMark() uint32 {
	if x.traced {
		return wire.Traced
	}
	return 0
}
