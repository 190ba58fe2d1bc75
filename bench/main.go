// Bench measures S3 servers side by side. docs/performance.md gives the method.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/ledgestore/ledge/bench/internal/report"
	"github.com/ledgestore/ledge/bench/internal/target"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second interrupt abandons the clean-up
	if err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) (err error) {
	c, err := parseFlags(args, stderr)
	if err != nil {
		return err
	}
	if c.local {
		var local *target.Local
		if local, err = target.StartLocal(ctx, c.region); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, local.Close()) }()
		if c.scenario != nil {
			figures, err := c.scenario.Run(ctx, local, stderr)
			if err != nil {
				return errors.Join(context.Cause(ctx), err)
			}
			return publish(figures, stdout, c.jsonPath)
		}
		c.targets = slices.Insert(c.targets, 0, local.Target)
	}

	results := report.New()
	for _, w := range c.workloads {
		rounds, err := w.Measure(ctx, c.targets, c.Options)
		if err != nil {
			return errors.Join(context.Cause(ctx), err)
		}
		results.Add(w, namesOf(c.targets), rounds)
	}
	return publish(results, stdout, c.jsonPath)
}

type outcome interface {
	WriteTable(io.Writer) error
}

func publish(results outcome, stdout io.Writer, jsonPath string) error {
	if err := results.WriteTable(stdout); err != nil || jsonPath == "" {
		return err
	}
	text, err := json.MarshalIndent(results, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(jsonPath, append(text, '\n'), 0o600)
}
