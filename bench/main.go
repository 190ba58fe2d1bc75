// Bench measures S3 servers side by side. docs/performance.md gives the method.
package main

import (
	"bytes"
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
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	context.AfterFunc(ctx, stop) // a second interrupt abandons the clean-up
	if err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", errors.Join(context.Cause(ctx), err))
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) (err error) {
	c, err := parseFlags(args, stderr)
	if err != nil {
		return err
	}
	var ledge *target.Local
	if c.local {
		if ledge, err = target.StartLocal(ctx, c.Region); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, ledge.Close()) }()
		c.targets = slices.Insert(c.targets, 0, ledge.Target)
	}
	if c.scenario != nil {
		figures, err := c.scenario.Run(ctx, ledge, stderr)
		if err != nil {
			return err
		}
		return errors.Join(figures.WriteTable(stdout), saveJSON(c.jsonPath, figures))
	}

	c.Report = report.New()
	if c.against != nil {
		err = c.against(&c.Contest, ctx, ledge)
	} else {
		err = c.Servers(ctx, c.targets, c.peers)
	}
	if len(c.Report.Results) == 0 {
		return err
	}
	return errors.Join(err, c.Report.WriteTable(stdout), saveJSON(c.jsonPath, c.Report), save(c.chartPath, c.Report.WriteChart))
}

func saveJSON(path string, value any) error {
	return save(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}

func save(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o600)
}
