package webapi

import (
	"log/slog"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

func (s *Scope) console() goja.Value {
	console := s.NewObject()
	define := func(name string, fn func(args []goja.Value)) {
		js.Check(console.Set(name, s.Function(name, func(call js.Call) goja.Value {
			fn(call.Arguments)
			return goja.Undefined()
		})))
	}
	at := func(level slog.Level, names ...string) {
		for _, name := range names {
			define(name, func(args []goja.Value) { s.print(level, name == "info", args) })
		}
	}
	at(slog.LevelDebug, "debug", "trace")
	at(slog.LevelInfo, "log", "info", "dir", "table")
	at(slog.LevelWarn, "warn")
	at(slog.LevelError, "error")
	define("assert", func(args []goja.Value) {
		if len(args) > 0 && !args[0].ToBoolean() {
			s.loop.Log(slog.LevelError, func() string { return "Assertion failed: " + s.format(args[1:]) })
		}
	})
	// These draw in a browser's developer tools. A log has no use for them.
	for _, name := range []string{"clear", "count", "countReset", "group", "groupCollapsed", "groupEnd", "time", "timeEnd", "timeLog"} {
		define(name, func([]goja.Value) {})
	}
	return console
}

func (s *Scope) print(level slog.Level, info bool, args []goja.Value) {
	s.loop.Print(func(traced bool) wire.Line {
		line := wire.Line{Level: level, Info: info, Text: s.format(args)}
		if traced {
			line.Arguments = s.traceArguments(args)
		}
		return line
	})
}

// format joins console's arguments, after filling in any %s, %d, %i, %f, %o or %O.
func (s *Scope) format(args []goja.Value) string {
	p := printer{Scope: s}
	if len(args) > 1 && goja.IsString(args[0]) {
		args = p.substitute(args[0].String(), args[1:])
	} else if len(args) > 0 {
		p.argument(args[0])
		args = args[1:]
	}
	for _, arg := range args {
		p.write(" ")
		p.argument(arg)
	}
	return p.out.String()
}

func (p *printer) substitute(format string, args []goja.Value) (unused []goja.Value) {
	for {
		before, after, found := strings.Cut(format, "%")
		if p.write(before); !found {
			return args
		}
		if after == "" || len(args) == 0 || !strings.ContainsAny(after[:1], "sdifoOc") {
			p.write("%")
			format = strings.TrimPrefix(after, "%")
			continue
		}
		switch after[0] {
		case 'd', 'i':
			p.argument(p.Invoke(p.Get("parseInt"), nil, args[0]))
		case 'f':
			p.argument(p.Invoke(p.Get("parseFloat"), nil, args[0]))
		case 'c': // a style
		default:
			p.argument(args[0])
		}
		format, args = after[1:], args[1:]
	}
}
