package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/backup"
	"github.com/ledgestore/ledge/internal/backup/vault"
)

func (a *app) backupList(f *vaultFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "list DEST",
		Short: "List the backups, oldest first",
		Args:  arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			return a.withVault(c.Context(), *f, args[0], vault.Open, func(ctx context.Context, v *vault.Vault) error {
				all, err := backup.List(ctx, v)
				if err != nil {
					return err
				}
				return a.report(all, func(w io.Writer) { describeBackups(w, all) })
			})
		},
	}
}

func describeBackups(w io.Writer, all []backup.Summary) {
	fmt.Fprintln(w, "BACKUP\tTAKEN\tSTORE\tHOLDS\tADDED")
	for _, s := range all {
		if s.Damaged {
			fmt.Fprintf(w, "%s\tDAMAGED\t\t\t\n", s.ID)
		} else {
			fmt.Fprintf(w, "%s\t%s\t%.8s\t%s\t%s\n", s.ID, moment(s.Taken), s.Store, size(s.Bytes), size(s.Written))
		}
	}
}

func (a *app) backupVerify(f *vaultFlags) *cobra.Command {
	var id string
	command := &cobra.Command{
		Use:   "verify DEST",
		Short: "Read and check everything that the backups need",
		Long:  "Read and check everything that the backups need. If any is broken, the exit status is 1.",
		Args:  arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			return a.withVault(c.Context(), *f, args[0], vault.Open, func(ctx context.Context, v *vault.Vault) error {
				bar := a.newMeter("verify")
				verdict, err := backup.Verify(ctx, v, id, bar.update)
				if bar.clear(); err != nil {
					return cause(ctx, err)
				}
				if err := a.report(verdict, func(w io.Writer) { describeVerdict(w, verdict) }); err != nil || len(verdict.Broken) == 0 {
					return err
				}
				return fmt.Errorf("%s cannot be restored in full\nDelete any damaged file and back up again: what the store still has is copied anew. If the store is gone, try ledge restore --salvage",
					count(len(verdict.Broken), "backup"))
			})
		},
	}
	command.Flags().StringVar(&id, "backup", "", "check only the backup with this `id`")
	return command
}

func describeVerdict(w io.Writer, v backup.Verdict) {
	for _, group := range []struct {
		label string
		names []string
	}{{"sound", v.Sound}, {"BROKEN", v.Broken}, {"damaged file", v.Damaged}, {"missing file", v.Missing}} {
		for _, name := range group.names {
			fmt.Fprintf(w, "%s\t%s\n", group.label, name)
		}
	}
}

func (a *app) backupPrune(f *vaultFlags) *cobra.Command {
	var options backup.PruneOptions
	command := &cobra.Command{
		Use:   "prune DEST",
		Short: "Remove old backups, and free what no other needs",
		Long: `Remove old backups, and free what no other needs. With neither --keep nor
--remove, it only frees what interrupted runs left behind.`,
		Example: "  ledge backup prune /mnt/backups/ledge --keep 14",
		Args:    arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			if c.Flags().Changed("keep") && options.Keep < 1 {
				return misuseError("--keep must be 1 or more")
			}
			return a.withVault(c.Context(), *f, args[0], vault.Open, func(ctx context.Context, v *vault.Vault) error {
				pruned, err := backup.Prune(ctx, v, options)
				if err != nil {
					return cause(ctx, err)
				}
				return a.report(pruned, func(w io.Writer) { describePruned(w, pruned, options.DryRun) })
			})
		},
	}
	flags := command.Flags()
	flags.IntVar(&options.Keep, "keep", 0, "keep this `number` of the newest backups of each store (default: all)")
	flags.StringArrayVar(&options.Remove, "remove", nil, "remove the backup with this `id`; repeat for each")
	flags.BoolVar(&options.DryRun, "dry-run", false, "only say what would go")
	return command
}

func describePruned(w io.Writer, p backup.Pruned, dryRun bool) {
	removed, freed := "Removed", "Freed"
	if dryRun {
		removed, freed = "Would remove", "Would free"
	}
	for _, id := range p.Removed {
		fmt.Fprintln(w, removed, id)
	}
	fmt.Fprintf(w, "%s %s, leaving %s.\n", freed, size(p.Freed), count(len(p.Kept), "backup"))
}
