package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/invoke"
)

const pollEvery = 150 * time.Millisecond

// devSession deploys one path again and again.
type devSession struct {
	*app
	client     *adminapi.Client
	path       string
	choice     deployChoice
	deployment adminapi.Deployment

	tailed   string // the script that traces come from
	traces   chan invoke.Trace
	lost     chan error
	stopTail func()
}

func (a *app) dev() *cobra.Command {
	s := &devSession{app: a, traces: make(chan invoke.Trace), lost: make(chan error), stopTail: func() {}}
	command := &cobra.Command{
		Use:   "dev PATH",
		Short: "Deploy a script whenever its files are saved, and print its events",
		Long: `Deploy PATH as deploy does, and again whenever its code, config or assets change.
Meanwhile print the script's events, as script tail does.

These are real deploys, and the last one stays. A save that does not compile or
start is reported, and the version before it keeps serving.

The NAME=VALUE lines of a .dev.vars file beside PATH's config or module become
secrets. They replace none that the script has, and the next deploy drops them.`,
		Example: "  ledge dev api.ts\n  ledge dev . --env staging",
		Args:    arguments(1, 1),
		PreRunE: func(c *cobra.Command, args []string) error {
			if err := checkDeployFlags(c, args[0], s.choice, s.deployment); err != nil {
				return err
			}
			_, err := os.Stat(args[0])
			return err
		},
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			ctx, stop := untilSignal(ctx)
			defer stop()
			s.client, s.path, s.deployment.Bucket = client, args[0], bucketName(s.deployment.Bucket)
			if err := s.run(ctx); ctx.Err() == nil {
				return err
			}
			return nil
		}),
	}
	defineDeployFlags(command.Flags(), &s.choice, &s.deployment)
	return command
}

func (s *devSession) run(ctx context.Context) error {
	// No save could mend a wrong address or key, so those end the command.
	if _, err := s.client.Routes(ctx); err != nil {
		return err
	}
	polls := time.NewTicker(pollEvery)
	defer polls.Stop()
	sources := watchSources(s.path, s.choice.Options)
	err := s.redeploy(ctx)
	for err == nil {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case err = <-s.lost:
		case trace := <-s.traces:
			err = s.printTrace(trace)
		case <-polls.C:
			if sources.changed() {
				sources = watchSources(s.path, s.choice.Options)
				err = s.redeploy(ctx)
			}
		}
	}
	return err
}

func (s *devSession) deployOnce(ctx context.Context) (_ adminapi.Script, err error) {
	d := s.deployment
	if d.Bindings, err = readDevVars(s.path, s.choice.Env); err != nil {
		return adminapi.Script{}, err
	}
	return s.deployPath(ctx, s.client, s.path, s.choice, d)
}

func (s *devSession) redeploy(ctx context.Context) error {
	script, err := s.deployOnce(ctx)
	if err != nil {
		if ctx.Err() == nil {
			fmt.Fprintf(s.Stderr, "ledge: %s\nWaiting for a change.\n", printable(err.Error()))
		}
		return ctx.Err()
	}
	if script.Name != s.tailed {
		if err := s.listen(ctx, script.Name); err != nil {
			return err
		}
	}
	return s.report(script, func(w io.Writer) { describeDeploy(w, script) })
}

// listen follows a script in place of the last, since a config can rename it.
func (s *devSession) listen(ctx context.Context, script string) error {
	s.stopTail()
	ctx, s.stopTail = context.WithCancel(ctx)
	tail, err := s.client.Tail(ctx, script, adminapi.TailFilter{})
	if err != nil {
		return err
	}
	s.tailed = script
	go func() {
		defer tail.Close()
		err := eachTrace(ctx, tail, func(trace invoke.Trace) error {
			offer(ctx, s.traces, trace)
			return nil
		})
		if err != nil {
			offer(ctx, s.lost, err)
		}
	}()
	return nil
}

func offer[T any](ctx context.Context, to chan<- T, value T) {
	select {
	case to <- value:
	case <-ctx.Done():
	}
}
