package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/backup"
	"github.com/ledgestore/ledge/internal/backup/vault"
)

func (a *app) backup() *cobra.Command {
	var f vaultFlags
	var options backup.TakeOptions
	command := &cobra.Command{
		Use:   "backup DEST",
		Short: "Copy the running store to a folder or an S3 bucket",
		Long: `Write an encrypted copy of the whole store, as of one moment, while it goes on
serving. Only what DEST lacks is copied, and an interrupted run harms nothing.` + vaultHelp,
		Example: `  export LEDGE_BACKUP_PASSPHRASE='a long phrase, kept somewhere else'
  ledge backup /mnt/backups/ledge
  ledge backup s3://backups/ledge --endpoint https://s3.example.com --profile offsite`,
		Args: arguments(1, 1),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			return a.takeBackup(ctx, client, f, args[0], options)
		}),
	}
	f.register(command.PersistentFlags())
	command.Flags().BoolVar(&options.Full, "full", false, "copy everything afresh, so that a prune can free what older backups packed with live data")
	command.AddCommand(a.backupList(&f), a.backupVerify(&f), a.backupPrune(&f))
	return command
}

func (a *app) takeBackup(ctx context.Context, client *adminapi.Client, f vaultFlags, dest string, options backup.TakeOptions) error {
	server, err := client.Server(ctx)
	if err != nil {
		return err
	}
	conn, err := client.Backup(ctx) // first, so that a refusal leaves nothing in dest
	if err != nil {
		return err
	}
	defer conn.Close()
	f.notEndpoint = server.Endpoint
	return a.withVault(ctx, f, dest, vault.OpenOrCreate, func(ctx context.Context, v *vault.Vault) error {
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		bar := a.newMeter("backup")
		options.Progress = bar.update
		s, err := backup.Take(ctx, v, conn, options)
		if bar.clear(); err != nil {
			return fmt.Errorf("%w\nNo backup was made, and earlier ones are unharmed. The next run reuses what it can of this one", cause(ctx, err))
		}
		return a.report(s, func(w io.Writer) {
			fmt.Fprintf(w, "Backup %s holds %s and %s.\n", s.ID, size(s.Bytes), count(int(s.Records), "record"))
			fmt.Fprintf(w, "It added %s to %s.\n", size(s.Written), v.Place)
		})
	})
}
