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
			return a.retireDrive(ctx, &retirement{client: client, path: path}, !noWait)
		}),
	}
	command.Flags().BoolVar(&noWait, "no-wait", false, "return once the drive has begun to retire")
	return command
}

func (a *app) retireDrive(ctx context.Context, r *retirement, wait bool) (err error) {
	if r.drives, err = r.client.RetireDrive(ctx, r.path); err != nil {
		return err
	}
	outcome := "is retiring. Leave it in place until it is no longer listed by:\n  " + a.commandLine("drive list")
	if wait {
		a.note("Moving data off " + cell(r.path) + ". Ctrl-C leaves that running in the server.")
		bar := a.newProgress()
		err := poll(ctx, func() (bool, error) { return r.check(ctx, bar) })
		if bar.clear(); err != nil {
			return fmt.Errorf("%s has not left the store, so leave it in place: %w", cell(r.path), err)
		}
		outcome = "has left the store, and can be removed."
	}
	return a.report(r.drives, func(w io.Writer) { fmt.Fprintln(w, cell(r.path), outcome) })
}

// retirement follows a drive that is being emptied.
type retirement struct {
	client *adminapi.Client
	path   string
	drives []adminapi.Drive // as last seen

	most, left int64 // bytes on the drive
	idle       int   // attempts since left last fell
}

// check reports whether the drive has left.
func (r *retirement) check(ctx context.Context, bar *progress) (bool, error) {
	status, err := r.client.Status(ctx)
	if err != nil {
		return false, err
	}
	r.drives = status.Drives
	i := slices.IndexFunc(r.drives, func(d adminapi.Drive) bool { return d.Path == r.path && d.Retiring })
	if i < 0 {
		return true, nil
	}
	left := r.drives[i].ShardBytes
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
		return false, fmt.Errorf("%s\nAdd a drive or delete objects to make room; a scrub lists what is beyond repair.\n%s", status.HeldUp, retried)
	}
	_, _ = r.client.RetireDrive(ctx, r.path) // only to hasten the next attempt: the next check sees any trouble
	return false, nil
}
