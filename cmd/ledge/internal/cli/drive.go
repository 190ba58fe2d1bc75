package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) drive() *cobra.Command {
	return group("drive", "List, add and retire drives while the server runs",
		&cobra.Command{
			Use:     "list",
			Aliases: []string{"ls"},
			Short:   "List the drives, with their state and space",
			Args:    arguments(0, 0),
			RunE:    a.calling(a.listDrives),
		},
		&cobra.Command{
			Use:     "add PATH",
			Short:   "Make an empty folder a new drive",
			Example: "  ledge drive add /mnt/g",
			Args:    arguments(1, 1),
			RunE:    a.calling(a.addDrive),
		},
		a.retire(),
	)
}

func (a *app) listDrives(ctx context.Context, client *adminapi.Client, _ []string) error {
	drives, err := client.Drives(ctx)
	if err != nil {
		return err
	}
	return a.report(drives, func(w io.Writer) { describeDrives(w, drives) })
}

func describeDrives(w io.Writer, drives []adminapi.Drive) {
	if len(drives) > 0 && drives[0].Node != "" {
		fmt.Fprint(w, "NODE\t")
	}
	fmt.Fprintln(w, "DRIVE\tID\tSHARDS\tFREE\tSIZE\tSTATE")
	for _, d := range drives {
		free, total, state := size(d.FreeBytes), size(d.TotalBytes), d.State
		if d.State == adminapi.Offline {
			if d.Retiring {
				state += ", retiring"
			}
			free, total, state = "-", "-", state+": "+cell(d.Fault)
		}
		if d.Node != "" {
			fmt.Fprintf(w, "%s\t", cell(d.Node))
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\n", cell(d.Path), d.ID, size(d.ShardBytes), free, total, state)
	}
}

func (a *app) addDrive(ctx context.Context, client *adminapi.Client, args []string) error {
	path, err := filepath.Abs(args[0])
	if err != nil {
		return err
	}
	drives, err := client.AddDrive(ctx, path)
	if err != nil {
		return err
	}
	return a.report(drives, func(w io.Writer) {
		fmt.Fprintf(w, "%s is added, and takes new data from now on. The store has %s.\n", cell(path), count(len(drives), "drive"))
	})
}
