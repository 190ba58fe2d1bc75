package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) status() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show the nodes and drives, and how many more can be lost",
		Long: `Show each drive's state and space, and how many more drives can be lost.
In a cluster, show each node too.

It reads no object data: damage that nothing has met yet takes a scrub to find.
The exit status is 0 whatever the store's state.`,
		Args: arguments(0, 0),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, _ []string) error {
			status, err := client.Status(ctx)
			if err != nil {
				return err
			}
			return a.report(status, func(w io.Writer) {
				describeStatus(w, status)
				fmt.Fprintln(w)
				if len(status.Nodes) > 0 {
					describeNodes(w, status.Nodes)
					fmt.Fprintln(w)
				}
				describeDrives(w, status.Drives)
				a.adviseOn(w, status)
			})
		}),
	}
}

func describeStatus(w io.Writer, s adminapi.Status) {
	fmt.Fprintf(w, "State\t%s\n", s.State)
	fmt.Fprintf(w, "Can lose\t%s (parity %d)\n", count(s.CanLose, "more drive"), s.Parity)
	if len(s.Nodes) > 0 {
		fmt.Fprintf(w, "Nodes\t%s\n", cell(cmp.Or(s.NodeRisk, "any one can be lost")))
	}
	if s.ReadOnly != "" {
		fmt.Fprintf(w, "Read-only\t%s\n", cell(s.ReadOnly))
	}
	if s.Full != "" {
		fmt.Fprintf(w, "Full\t%s\n", cell(s.Full))
	}
	if s.Degraded > 0 {
		fmt.Fprintf(w, "Degraded\t%s short of a shard\n", count(s.Degraded, "segment"))
	}
	if s.HeldUp != "" {
		fmt.Fprintf(w, "Held up\t%s\n", cell(s.HeldUp))
	}
	if job := s.Job; job != nil {
		fmt.Fprintf(w, "Running\t%s, since %s: %s\n", job.Kind, moment(job.Started), amount(job.DoneBytes, job.TotalBytes))
	}
	switch last := s.LastScrub; {
	case last == nil:
		fmt.Fprintln(w, "Last scrub\tnever")
	case last.Lost == 0 && last.Unavailable > 0:
		fmt.Fprintf(w, "Last scrub\t%s, %s unchecked as drives were offline; scrub again\n", moment(last.Finished), count(last.Unavailable, "object"))
	case last.Lost == 0:
		fmt.Fprintf(w, "Last scrub\t%s, nothing lost\n", moment(last.Finished))
	default:
		fmt.Fprintf(w, "Last scrub\t%s, %s beyond repair; a scrub lists them\n", moment(last.Finished), count(last.Lost, "object"))
	}
}

func moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }
