package host

import (
	"strings"
	"unicode"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
)

// ScriptError is something that a script did wrong. It matches invoke.ErrFailed.
type ScriptError struct {
	Reason string

	cause       error       // the last I/O error that the script was given, if any
	fault       *wire.Fault // what an object's visitors are to see, if not the Reason
	passThrough bool
	declined    bool
}

func (f *ScriptError) Error() string { return invoke.ErrFailed.Error() + ": " + f.Reason }

// Unwrap includes the I/O error, so that a caller can tell a script that
// tripped over a broken upload from one that is broken itself.
func (f *ScriptError) Unwrap() []error {
	if f.cause == nil {
		return []error{invoke.ErrFailed}
	}
	return []error{invoke.ErrFailed, f.cause}
}

// failed makes a ScriptError of a runner's words, which may end up on a terminal.
func failed(reason string) *ScriptError {
	return &ScriptError{Reason: strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, clip(reason))}
}

func clip(text string) string { return text[:min(len(text), limits.LogLineBytes)] }
