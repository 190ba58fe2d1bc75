package webapi

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// singleton is the state of a class whose one instance is a global.
type singleton struct{}

// navigator has Cloudflare's values, by which libraries choose their Workers code.
func (s *Scope) navigator() goja.Value {
	c := js.NewClass[singleton](s.Realm, "Navigator", nil)
	c.Getter("userAgent", func(*singleton) any { return "Cloudflare-Workers" })
	c.Getter("language", func(*singleton) any { return "en" })
	c.Getter("languages", func(*singleton) any { return s.NewStrings("en") })
	c.Getter("platform", func(*singleton) any { return "" })
	c.Getter("hardwareConcurrency", func(*singleton) any { return 1 })
	return c.Wrap(&singleton{})
}

func (s *Scope) performance() goja.Value {
	c := js.NewClass[singleton](s.Realm, "Performance", nil)
	c.Getter("timeOrigin", func(*singleton) any { return 0 })
	c.Method("now", func(*singleton, js.Call) goja.Value { return s.ToValue(s.Now().UnixMilli()) })
	return c.Wrap(&singleton{})
}

func (s *Scope) scheduler() goja.Value {
	c := js.NewClass[singleton](s.Realm, "Scheduler", nil)
	c.Method("wait", func(_ *singleton, call js.Call) goja.Value { return s.wait(call) })
	return c.Wrap(&singleton{})
}

func (s *Scope) reportError(call js.Call) goja.Value {
	s.Need(call, 1)
	s.Events.Report("reportError", call.Argument(0))
	return goja.Undefined()
}
