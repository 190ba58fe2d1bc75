package host

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// console copies a script's output to the server's log, at a bounded rate.
type console struct {
	mu     sync.Mutex
	log    *slog.Logger
	second time.Time
	lines  int // since second
}

func (c *console) name(script string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.log = c.log.With("script", script)
}

// print logs text as an attribute, which every handler escapes.
func (c *console) print(level slog.Level, message, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := time.Now(); now.Sub(c.second) >= time.Second {
		c.second, c.lines = now, 0
	}
	switch c.lines++; {
	case c.lines <= limits.LogLinesPerSecond:
		c.log.Log(context.Background(), level, message, "text", clip(text))
	case c.lines == limits.LogLinesPerSecond+1:
		c.log.Warn("script logs too fast; dropping lines", "per_second", limits.LogLinesPerSecond)
	}
}
