package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/invoke"
)

func (a *app) tail() *cobra.Command {
	var filter adminapi.TailFilter
	var statuses []string
	command := &cobra.Command{
		Use:   "tail SCRIPT",
		Short: "Print a script's events, with their logs and exceptions, until interrupted",
		Long: `Print each event of a script, such as a request, as it ends, with its console output
and exceptions. Stacks name places in your source. With --json, each is one line.`,
		Example: "  ledge script tail api\n  ledge script tail api --status error --method POST",
		Args:    arguments(1, 1),
		PreRunE: func(*cobra.Command, []string) (err error) {
			filter.Outcomes, err = outcomes(statuses)
			return err
		},
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			ctx, stop := untilSignal(ctx)
			defer stop()
			tail, err := client.Tail(ctx, args[0], filter)
			if err != nil {
				return err
			}
			defer tail.Close()
			fmt.Fprintf(a.Stderr, "Listening to %s. Interrupt to stop.\n", cell(args[0]))
			return eachTrace(ctx, tail, a.printTrace)
		}),
	}
	flags := command.Flags()
	flags.StringSliceVar(&statuses, "status", nil, "only events with this `outcome`: ok, error or canceled")
	flags.StringSliceVar(&filter.Methods, "method", nil, "only requests with this `method`")
	flags.StringSliceVar(&filter.Clients, "ip", nil, "only requests from this `address`, or from self")
	flags.StringVar(&filter.Text, "search", "", "only events with this `text` in a log line or an exception")
	return command
}

func outcomes(statuses []string) (list []string, _ error) {
	for _, status := range statuses {
		switch invoke.Outcome(status) {
		case invoke.OutcomeOK, invoke.OutcomeCanceled:
			list = append(list, status)
		case "error":
			list = append(list, string(invoke.OutcomeException), string(invoke.OutcomeCPU), string(invoke.OutcomeMemory))
		default:
			return nil, misuseError(fmt.Sprintf("--status must be ok, error or canceled, not %q", status))
		}
	}
	return list, nil
}

// eachTrace follows a tail until ctx ends, or either it or fn fails.
func eachTrace(ctx context.Context, tail *adminapi.Tail, fn func(invoke.Trace) error) error {
	for {
		trace, err := tail.Next()
		if ctx.Err() != nil {
			return nil
		}
		if err == nil {
			err = fn(trace)
		}
		if err != nil {
			return err
		}
	}
}

func (a *app) printTrace(trace invoke.Trace) error {
	if a.json {
		return json.NewEncoder(a.Stdout).Encode(trace)
	}
	_, err := io.WriteString(a.Stdout, printable(describeTrace(trace)))
	return err
}

// describeTrace indents all that the script wrote, so that none of it can pass for an event.
func describeTrace(t invoke.Trace) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s %s (%s, %d ms)\n", time.UnixMilli(t.Time).Format(time.TimeOnly), cell(describeEvent(t.Event)), t.Outcome, t.WallMillis)
	add := func(lines string) {
		fmt.Fprintf(&text, "  %s\n", strings.ReplaceAll(strings.TrimRight(lines, "\n"), "\n", "\n  "))
	}
	for _, l := range t.Logs {
		add(l.Level + ": " + l.Text())
	}
	for _, e := range t.Exceptions {
		add(e.Name + ": " + e.Message + "\n" + e.Stack)
	}
	if t.Truncated {
		add("(some output, or some earlier events, were dropped)")
	}
	return text.String()
}

func describeEvent(e invoke.TraceEvent) string {
	switch {
	case e.Request != nil && e.Response != nil:
		return fmt.Sprintf("%s %s %d", e.Request.Method, e.Request.URL, e.Response.Status)
	case e.Request != nil:
		return e.Request.Method + " " + e.Request.URL
	case e.Cron != "":
		return "cron " + e.Cron
	case e.RPCMethod != "":
		return "call of " + e.RPCMethod
	case e.WebSocket != nil:
		return "WebSocket " + e.WebSocket.Type
	case e.ScheduledTime != 0:
		return "alarm"
	}
	return "event"
}
