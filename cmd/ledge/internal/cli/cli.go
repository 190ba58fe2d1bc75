// Package cli holds ledge's commands. Most are clients of the admin API.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// Exit statuses.
const (
	exitFailed = 1
	exitMisuse = 2 // the command line was wrong, and nothing was done
)

// Process is what a command has of the world around it.
type Process struct {
	Args           []string // the program's name first
	Getenv         func(string) string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// app is one run of the program, and the flags that commands share.
type app struct {
	Process
	data    string // --data
	json    bool   // --json
	started bool   // the command line was accepted
}

// misuseError is a wrong command line that a command found for itself.
type misuseError string

func (e misuseError) Error() string { return string(e) }

// Run runs a command line and returns the exit status.
func Run(ctx context.Context, p Process) int {
	a := &app{Process: p}
	command, err := a.root().ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(p.Stderr, "ledge:", printable(err.Error()))
	if !a.started || errors.As(err, new(misuseError)) {
		fmt.Fprintf(p.Stderr, "See '%s --help'.\n", command.CommandPath())
		return exitMisuse
	}
	return exitFailed
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "ledge",
		Short: "Object storage, sites and scripts in one binary",
		Long: `ledge stores objects behind the S3 API on erasure-coded drives, serves them to
the public, and runs Workers-style scripts in front of them.

Most commands talk to a running server: the one at LEDGE_ADMIN_URL, with
LEDGE_ACCESS_KEY and LEDGE_SECRET_KEY, or else the one using the data folder.

The exit status is 0 for success, 1 for a failure, 2 for a wrong command line.`,
		Example: `  ledge serve
  eval "$(ledge env)"                  # in a second terminal
  aws s3 mb s3://site && aws s3 sync ./public s3://site
  ledge bucket public site
  ledge deploy headers.js --bucket site`,
		Version:          buildInfo().String(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.started = true },
	}
	root.PersistentFlags().StringVar(&a.data, "data", "", "the server's data `folder` (default: LEDGE_DATA, or ledge in your user data folder)")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "report in JSON")
	root.AddCommand(a.serve(), a.env(), a.bucket(), a.deploy(), a.dev(), a.script(), a.usage(), a.version())
	root.AddCommand(a.status(), a.drive(), a.node(), a.scrub(), a.heal(), a.key(), a.domain(), a.route(), a.kv(), a.d1(), a.hyperdrive())
	root.AddCommand(a.event(), a.importCommand(), a.backup(), a.restore(), a.audit())
	root.SetArgs(append([]string{}, a.Args[1:]...))
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	a.addCompletion(root)
	return root
}

// group returns a command that only holds others. Left alone, cobra would
// answer a misspelt one with help and a status of success.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	g := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  noSuchCommand,
		RunE:  func(c *cobra.Command, _ []string) error { return c.Help() },

		SuggestionsMinimumDistance: 2, // as cobra has it at the top level
	}
	g.AddCommand(commands...)
	return g
}

func noSuchCommand(c *cobra.Command, args []string) error {
	err := cobra.NoArgs(c, args)
	if err == nil {
		return nil
	}
	if near := c.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("%w: did you mean %s?", err, strings.Join(near, " or "))
	}
	return err
}

// arguments accepts from least to most arguments, none of them empty.
func arguments(least, most int) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most || slices.Contains(args, "") {
			return fmt.Errorf("usage: %s", c.UseLine())
		}
		return nil
	}
}

// untilSignal returns a context that an interrupt or SIGTERM ends.
func untilSignal(ctx context.Context) (_ context.Context, stop func()) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
}
