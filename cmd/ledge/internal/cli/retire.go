package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

// maxIdleAttempts is how often in a row the server may move nothing off a drive
// before the command gives up. One attempt can lose a race with a write.
const maxIdleAttempts = 3

func (a *app) retire() *cobra.Command {
	var noWait bool
	command := &cobra.Command{
		Use:   "retire PATH",
		Short: "Move a drive's data to the others, and take it out of the store",
		Long: `Move a drive's data to the others, and take it out of the store.

The server does the work, and goes on after Ctrl-C or a restart. The command
waits until the drive has left, and fails if it cannot be emptied.`,
		Example: "  ledge drive retire /mnt/a",
		Args:    arguments(1, 1),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			path, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			return a.retireDrive(ctx, client, path, !noWait)
		}),
	}
	command.Flags().BoolVar(&noWait, "no-wait", false, "return once the drive has begun to retire")
	return command
}

func (a *app) retireDrive(ctx context.Context, client *adminapi.Client, path string, wait bool) error {
	drives, err := client.RetireDrive(ctx, path)
	if err != nil {
		return err
	}
	outcome := "is retiring. Leave it in place until it is no longer listed by:\n  " + a.commandLine("drive list")
	if wait {
		r := &retirement{client: client, begin: func() error {
			_, err := client.RetireDrive(ctx, path)
			return err
		}}
		r.leaving = func(d adminapi.Drive) bool { return d.Path == path && d.Retiring && d.Node == selfID(r.status.Nodes) }
		if err := a.awaitEmpty(ctx, r, cell(path)); err != nil {
			return fmt.Errorf("%s has not left the store, so leave it in place: %w", cell(path), err)
		}
		drives, outcome = r.status.Drives, "has left the store, and can be removed."
	}
	return a.report(drives, func(w io.Writer) { fmt.Fprintln(w, cell(path), outcome) })
}

// retirement follows drives that are being emptied.
type retirement struct {
	client  *adminapi.Client
	leaving func(adminapi.Drive) bool
	begin   func() error    // may be called again, to hasten the next attempt
	status  adminapi.Status // as last seen

	most, left int64 // bytes on the drives
	idle       int   // attempts since left last fell
}

// awaitEmpty shows progress until the drives have left.
func (a *app) awaitEmpty(ctx context.Context, r *retirement, what string) error {
	a.note("Moving data off " + what + ". Ctrl-C leaves that running in the server.")
	bar := a.newProgress()
	defer bar.clear()
	return poll(ctx, func() (bool, error) { return r.check(ctx, bar) })
}

// check reports whether the drives have left.
func (r *retirement) check(ctx context.Context, bar *progress) (bool, error) {
	status, err := r.client.Status(ctx)
	if err != nil {
		return false, err
	}
	if r.status = status; !slices.ContainsFunc(status.Drives, r.leaving) {
		return true, nil
	}
	var left int64
	for _, d := range status.Drives {
		if r.leaving(d) {
			left += d.ShardBytes
		}
	}
	if left < r.left {
		r.idle = 0
	}
	r.most, r.left = max(r.most, left), left
	bar.show("retire", r.most-left, r.most)

	const retried = "The server keeps trying. Run this again to follow it"
	switch {
	case status.ReadOnly != "":
		return false, fmt.Errorf("%s\nBring drives back or replace them. %s", status.ReadOnly, retried)
	case status.HeldUp == "":
		return false, nil
	}
	if r.idle++; r.idle >= maxIdleAttempts {
		return false, fmt.Errorf("%s\nBring back any offline drive, or make room; a scrub lists what cannot be read.\n%s", status.HeldUp, retried)
	}
	_ = r.begin() // the next check sees any trouble
	return false, nil
}
