package monitor

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/internal/invoke"
)

// scriptRuns counts calls of scripts. Their names would be labels without a bound.
type scriptRuns struct {
	ok, busy, failed atomic.Int64
	latency          histogram
}

// Count returns scripts with their runs counted.
func (m *Monitor) Count(scripts invoke.Scripts) invoke.Scripts { return counted{scripts, &m.runs} }

type counted struct {
	scripts invoke.Scripts
	runs    *scriptRuns
}

func (c counted) Run(ctx context.Context, call invoke.Call) (invoke.Result, error) {
	started := time.Now()
	result, err := c.scripts.Run(ctx, call)
	switch {
	case err == nil:
		c.runs.ok.Add(1)
	case errors.Is(err, invoke.ErrNoScript):
		return result, err
	case errors.Is(err, invoke.ErrBusy):
		c.runs.busy.Add(1)
	default:
		c.runs.failed.Add(1)
	}
	c.runs.latency.observe(time.Since(started))
	return result, err
}

func (m *Monitor) writeScripts(p *page) {
	runs := p.counter("ledge_script_runs_total", "Requests given to scripts, routed or attached to a bucket.")
	runs.add(m.runs.ok.Load(), "outcome", "ok")
	runs.add(m.runs.failed.Load(), "outcome", "failed")
	runs.add(m.runs.busy.Load(), "outcome", "busy")
	m.runs.latency.write(p.family("histogram", "ledge_script_duration_seconds", "Time until a script's answer began."))

	s := m.Scripts.Stats()
	p.gauge("ledge_script_runners", "Processes that hold a script.").add(s.Runners)
	p.gauge("ledge_script_memory_bytes", "Their memory, as counted against its limit.").add(s.RunnerBytes)
	p.gauge("ledge_durable_objects", "Durable Objects and D1 databases that are awake.").add(s.LiveObjects)
}
