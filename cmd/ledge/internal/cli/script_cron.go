package cli

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) cron() *cobra.Command {
	set := a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
		return a.reportCrons(client.SetCrons(ctx, args[0], args[1:]))
	})
	return group("cron", "Choose when a script's scheduled handler runs",
		&cobra.Command{
			Use:     "list SCRIPT",
			Aliases: []string{"ls"},
			Short:   "List a script's cron triggers",
			Args:    arguments(1, 1),
			RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
				return a.reportCrons(client.Script(ctx, args[0]))
			}),
		},
		&cobra.Command{
			Use:     "set SCRIPT EXPRESSION...",
			Short:   "Replace a script's cron triggers; times are UTC, and day 1 of the week is Sunday",
			Example: "  ledge script cron set report '*/15 * * * *' '0 6 * * MON-FRI'",
			Args:    arguments(2, math.MaxInt),
			RunE:    set,
		},
		&cobra.Command{Use: "clear SCRIPT", Short: "Remove all of a script's cron triggers", Args: arguments(1, 1), RunE: set},
	)
}

func (a *app) reportCrons(script adminapi.Script, err error) error {
	if err != nil {
		return err
	}
	return a.report(append([]string{}, script.Crons...), func(w io.Writer) {
		for _, cron := range script.Crons {
			fmt.Fprintln(w, cell(cron))
		}
		if len(script.Crons) == 0 {
			fmt.Fprintf(w, "%s has no cron triggers.\n", script.Name)
		}
	})
}
