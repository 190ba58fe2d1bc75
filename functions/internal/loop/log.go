package loop

import (
	"fmt"
	"log/slog"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Print sends a line to the server's log, unless the request has had its share.
// line is called only if it is wanted, and told whether a tail is listening.
func (l *Loop) Print(line func(traced bool) wire.Line) {
	t := l.current
	if t == nil {
		t = &l.global
	}
	var m wire.Line
	switch t.lines++; {
	case t.lines <= limits.LogLines:
		m = line(t.traced)
		m.Text, m.Exception = Clip(m.Text), Clip(m.Exception)
	case t.lines == limits.LogLines+1:
		m = wire.Line{Level: slog.LevelWarn, Text: fmt.Sprintf("more than %d lines in one request; the rest are dropped", limits.LogLines)}
	default:
		return
	}
	l.link.Send(wire.Log, t.id, t.lastVisit, &m)
}

// Log is Print for plain text.
func (l *Loop) Log(level slog.Level, text func() string) {
	l.Print(func(bool) wire.Line { return wire.Line{Level: level, Text: text()} })
}

// Report logs an exception that has no caller to go to.
func (l *Loop) Report(where string, thrown goja.Value) {
	l.Print(func(bool) wire.Line {
		description := l.realm.Describe(thrown)
		return wire.Line{Level: slog.LevelError, Text: "uncaught in " + where + ": " + description, Exception: description}
	})
}

// Clip shortens text to the most that a log line or an error may hold.
func Clip(text string) string {
	if len(text) <= limits.LogLineBytes {
		return text
	}
	return text[:limits.LogLineBytes-len("...")] + "..."
}
