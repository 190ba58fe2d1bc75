// Package contest sets ledge against something else: other S3 servers, web
// servers, or itself in worse conditions.
package contest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/bench/internal/report"
	"github.com/ledgestore/ledge/bench/internal/target"
	"github.com/ledgestore/ledge/bench/internal/workload"
)

const settleTime = time.Second // before a new server counts as idle

// Contest is one run, and what it has found.
type Contest struct {
	workload.Options
	Workloads []workload.Workload
	Region    string
	Report    *report.Report
}

// Servers runs the workloads on the targets, and on peers that it starts.
func (c *Contest) Servers(ctx context.Context, targets []target.Target, peers []target.Peer) (err error) {
	for _, peer := range peers {
		var started target.Target
		if started, err = peer.Start(ctx, c.Region); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, started.Close()) }()
		targets = append(targets, started)
	}
	time.Sleep(min(settleTime, c.Duration))
	for _, t := range targets {
		if t.Daemon != nil {
			c.Report.AddServer(t)
		}
	}
	for _, w := range c.Workloads {
		if err := c.measure(ctx, w, c.Options, targets...); err != nil {
			return err
		}
	}
	return nil
}

// Degraded runs the workloads on a ledge that loses two of its six drives once
// it is loaded, and on one that does not.
func (c *Contest) Degraded(ctx context.Context, healthy *target.Local) error {
	for _, w := range c.Workloads {
		damaged, err := target.StartLocal(ctx, c.Region)
		if err != nil {
			return err
		}
		damaged.Name = "degraded"
		options := c.Options
		options.Loaded = func() error { return damaged.Restart(ctx, "drives/1", "drives/2") }
		if err := errors.Join(c.measure(ctx, w, options, damaged.Target, healthy.Target), damaged.Close()); err != nil {
			return err
		}
	}
	return nil
}

// Growth runs each workload on three ledges: as it is, with ten times the objects,
// and with ten times the connections.
func (c *Contest) Growth(ctx context.Context, ledge *target.Local) (err error) {
	const objects = 10_000
	servers := []target.Target{ledge.Target}
	for range 2 {
		var other *target.Local
		if other, err = target.StartLocal(ctx, c.Region); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, other.Close()) }()
		servers = append(servers, other.Target)
	}
	options, names := c.Options, []string{"as it is", "10x objects", "10x connections"}
	options.RoundBytes = min(options.RoundBytes, 8<<20) // or writing would even the buckets out
	for _, w := range c.Workloads {
		if w.Large() {
			return fmt.Errorf("the objects of %s are too large to store %d of", w.Name, 10*objects)
		}
		rounds, err := workload.Compare(ctx, options, names, []workload.Entry{
			{Workload: w.Sized(objects, 1), Target: servers[0]},
			{Workload: w.Sized(10*objects, 1), Target: servers[1]},
			{Workload: w.Sized(objects, 10), Target: servers[2]},
		})
		if err != nil {
			return err
		}
		c.Report.Add(w, names, rounds)
	}
	return nil
}

func (c *Contest) measure(ctx context.Context, w workload.Workload, o workload.Options, targets ...target.Target) error {
	var entries []workload.Entry
	for _, t := range targets {
		entries = append(entries, workload.Entry{Workload: w, Target: t})
	}
	rounds, err := workload.Compare(ctx, o, target.Names(targets), entries)
	if err == nil {
		c.Report.Add(w, target.Names(targets), rounds)
	}
	return err
}
