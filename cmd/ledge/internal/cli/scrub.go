package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

const jobHelp = `

The server does the work, and goes on after Ctrl-C. Run the command again to
follow it, or to resume it after the server has restarted.

Objects that are beyond repair are listed, and so are those that cannot be read
until offline drives return. With either, the exit status is 1.`

func (a *app) scrub() *cobra.Command {
	return &cobra.Command{
		Use:   "scrub",
		Short: "Verify everything on the drives, and repair what is damaged",
		Long:  "Read everything on the drives, check it, and repair what is damaged." + jobHelp,
		Args:  arguments(0, 0),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, _ []string) error {
			job, err := client.Scrub(ctx)
			if err != nil {
				return err
			}
			return a.follow(ctx, client, job)
		}),
	}
}

func (a *app) heal() *cobra.Command {
	var h adminapi.Healing
	command := &cobra.Command{
		Use:   "heal",
		Short: "Rebuild what failed drives held, and then scrub",
		Long: `Rebuild the shards that are missing, and then scrub.

--replace gives up an offline drive for good, and puts an empty folder in its
place: that of the drive with the same path, or else of the first one offline.` + jobHelp,
		Example: "  ledge heal --replace /mnt/c\n  ledge heal --replace /mnt/c --replace /mnt/e",
		Args:    arguments(0, 0),
		RunE: func(c *cobra.Command, args []string) error {
			if err := resolve(h.Replace); err != nil {
				return err
			}
			return a.calling(func(ctx context.Context, client *adminapi.Client, _ []string) error {
				job, err := client.Heal(ctx, h)
				if err != nil {
					return err
				}
				return a.follow(ctx, client, job)
			})(c, args)
		},
	}
	command.Flags().StringArrayVar(&h.Replace, "replace", nil, "an empty `folder` to take an offline drive's place; repeat for each")
	return command
}

// resolve makes the paths of --replace absolute: the server has its own working folder.
func resolve(paths []string) (err error) {
	for i := 0; i < len(paths) && err == nil; i++ {
		if paths[i] == "" {
			return misuseError("--replace cannot be empty")
		}
		paths[i], err = filepath.Abs(paths[i])
	}
	return err
}

// follow waits for a job, or for one that takes over from it, and reports.
func (a *app) follow(ctx context.Context, client *adminapi.Client, job adminapi.Job) error {
	a.note(fmt.Sprintf("A %s has been running since %s. Ctrl-C leaves it running.", job.Kind, moment(job.Started)))
	if job.Resumed {
		a.note("It goes on from where an earlier one stopped.")
	}
	kind, bar := job.Kind, a.newProgress()
	err := poll(ctx, func() (done bool, err error) {
		bar.show(job.Kind, job.DoneBytes, job.TotalBytes)
		job, err = client.Job(ctx)
		return !job.Running, err
	})
	if bar.clear(); err != nil {
		return fmt.Errorf("lost sight of the %s: %w\nNo repair is lost. Once the server is up, resume with: %s", kind, err, a.commandLine(kind))
	}
	err = a.report(job, func(w io.Writer) {
		if job.Result == nil {
			return
		}
		if a.describeResult(w, job.Result); len(job.Result.Offline) > 0 && job.Result.UnavailableCount == 0 {
			status, _ := client.Status(ctx) // the result stands without advice
			a.adviseOn(w, status)
		}
	})
	switch {
	case job.Result == nil:
		return fmt.Errorf("%s\nNo repair is lost. Mend the cause, and resume with: %s", job.Error, a.commandLine(job.Kind))
	case job.Result.LostCount > 0:
		return fmt.Errorf("%s beyond repair", count(job.Result.LostCount, "object"))
	case job.Result.UnavailableCount > 0:
		return fmt.Errorf("%s cannot be read until offline drives return", count(job.Result.UnavailableCount, "object"))
	}
	return err
}

func (a *app) describeResult(w io.Writer, r *adminapi.JobResult) {
	fmt.Fprintf(w, "Verified %s, and repaired %s.\n", size(r.VerifiedBytes), count(r.Repaired, "file"))
	if r.UnknownFiles > 0 {
		fmt.Fprintf(w, "Left alone %s that no record names. The server's log lists them.\n", count(r.UnknownFiles, "shard file"))
	}
	if r.Degraded > 0 {
		fmt.Fprintf(w, "%s can be read, but without full parity.\n", count(r.Degraded, "segment"))
		if len(r.Offline) == 0 {
			fmt.Fprintf(w, "The drives may lack room. Add one or delete objects, and run:\n  %s\n", a.commandLine("heal"))
		}
	}
	if r.LostCount+r.UnavailableCount == 0 {
		fmt.Fprintln(w, "Nothing is lost.")
	}
	if r.LostCount > 0 {
		fmt.Fprintln(w, "\nBeyond repair:")
		listLost(w, r.Lost, r.LostCount)
		fmt.Fprintln(w, "Upload them again, or delete them.")
	}
	if r.UnavailableCount > 0 {
		fmt.Fprintln(w, "\nUnavailable until offline drives return:")
		listLost(w, r.Unavailable, r.UnavailableCount)
		fmt.Fprintln(w, "Bring back these drives, or their nodes, and scrub again. Replace none of them yet:")
		for _, drive := range r.Offline {
			fmt.Fprintf(w, "  %s\n", cell(drive))
		}
	}
}

func listLost(w io.Writer, listed []adminapi.Lost, total int) {
	for _, lost := range listed {
		if lost.Namespace != "" {
			fmt.Fprintf(w, "  %q (in the KV namespace %q)\n", lost.Key, lost.Namespace)
			continue
		}
		if lost.Script != "" {
			fmt.Fprintf(w, "  %q (in the assets of the script %s: deploy it with --resend-assets)\n", cmp.Or(lost.Key, "a manifest"), lost.Script)
			continue
		}
		fmt.Fprintf(w, "  %q", lost.Bucket+"/"+lost.Key)
		if lost.Version != "" {
			fmt.Fprintf(w, " (version %s)", lost.Version)
		}
		if lost.Upload != "" {
			fmt.Fprintf(w, " (unfinished upload %s)", lost.Upload)
		}
		fmt.Fprintln(w)
	}
	if more := total - len(listed); more > 0 {
		fmt.Fprintf(w, "  and %d more\n", more)
	}
}
