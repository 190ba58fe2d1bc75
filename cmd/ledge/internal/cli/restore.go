package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ledgestore/ledge/internal/backup"
	"github.com/ledgestore/ledge/internal/backup/vault"
	"github.com/ledgestore/ledge/internal/drive"
)

func (a *app) restore() *cobra.Command {
	var f vaultFlags
	var options backup.RestoreOptions
	var configFile string
	command := &cobra.Command{
		Use:   "restore DEST",
		Short: "Make a new store from a backup",
		Long: `Make a new store from the newest backup in DEST, on any drives and with any
parity. It needs no server, and refuses folders that already hold a store.
LEDGE_MASTER_KEY, if set, locks the new store.` + vaultHelp,
		Example: `  ledge restore /mnt/backups/ledge
  ledge restore s3://backups/ledge --data /var/lib/ledge --drive /mnt/a --drive /mnt/b --drive /mnt/c`,
		Args: arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) (err error) {
			if err := a.completeLayout(c.Flags(), &configFile); err != nil {
				return err
			}
			if !c.Flags().Changed("parity") {
				options.Parity = drive.DefaultParity
			} else if options.Parity < 0 {
				return misuseError("--parity cannot be negative")
			}
			if options.DataDir, err = a.dataDir(); err != nil {
				return err
			}
			return a.withVault(c.Context(), f, args[0], vault.Open, func(ctx context.Context, v *vault.Vault) error {
				return a.runRestore(ctx, v, options, configFile)
			})
		},
	}
	flags := command.Flags()
	f.register(flags)
	flags.StringVar(&options.ID, "backup", "", "the `id` of the backup (default: the newest)")
	flags.BoolVar(&options.Salvage, "salvage", false, "go on without the objects whose bytes are damaged in the backup")
	flags.StringVar(&configFile, "config", "", "take data, drive and parity from the server's TOML `file`")
	flags.StringArrayVar(&options.Drives, "drive", nil, "an empty `folder` for a drive; repeat for each (default: six in the data folder)")
	flags.IntVar(&options.Parity, "parity", 0, "how many `drives` the store may lose (default: 0 of one, 1 of two to four, else 2)")
	return command
}

// completeLayout gives the flags that lay out a store the values that serve would.
func (a *app) completeLayout(flags *pflag.FlagSet, configFile *string) error {
	layout := []string{"data", "drive", "parity"}
	for _, name := range append(layout, "config") {
		if flag := flags.Lookup(name); !flag.Changed {
			if err := a.setFromEnvironment(flags, flag); err != nil {
				return err
			}
		}
	}
	if *configFile == "" {
		return nil
	}
	// The whole file is checked, since a misspelt drive would put the store in the wrong place.
	all := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	for _, name := range layout {
		all.AddFlag(flags.Lookup(name))
	}
	all.AddFlagSet(a.serve().Flags())
	return setFromFile(all, *configFile)
}

func (a *app) runRestore(ctx context.Context, v *vault.Vault, options backup.RestoreOptions, configFile string) error {
	bar := a.newMeter("restore")
	options.MasterKey, options.Progress = a.Getenv(masterKeyVar), bar.update
	options.Log = slog.New(slog.NewTextHandler(a.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	s, err := backup.Restore(ctx, v, options)
	switch bar.clear(); {
	case errors.Is(err, backup.ErrSalvageable):
		return fmt.Errorf("%w\nRun it again with --salvage to restore the rest, or with --backup and one that ledge backup verify finds sound", err)
	case errors.Is(err, vault.ErrDamaged):
		return fmt.Errorf("%w\nRun it again with --backup and one that ledge backup verify finds sound", err)
	case err != nil:
		return cause(ctx, err)
	}
	serve := a.commandLine("serve")
	if configFile != "" {
		serve += " --config " + quote(configFile)
	}
	err = a.report(s, func(w io.Writer) {
		fmt.Fprintf(w, "Restored backup %s, taken %s: %s and %s.\n", s.ID, moment(s.Taken), size(s.Bytes), count(int(s.Records), "record"))
		fmt.Fprintf(w, "Start it with: %s\n", serve)
	})
	if s.LostBlobs > 0 {
		return fmt.Errorf("the backup is damaged, so %s could not be restored\nOnce the server runs, ledge scrub names the objects, which must be deleted or stored again",
			size(s.LostBytes))
	}
	return err
}
