package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) exportPairs() *cobra.Command {
	var prefix string
	command := &cobra.Command{
		Use:   "export NS [FILE]",
		Short: "Write a namespace as wrangler's bulk JSON",
		Long: `Write a namespace's pairs, with their metadata and expirations, to a file or to
standard output. "ledge kv import" and "wrangler kv bulk put" read the result.`,
		Args: arguments(1, 2),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			pairs, err := client.ExportPairs(ctx, args[0], prefix)
			if err != nil {
				return err
			}
			defer pairs.Close()
			if err := a.export(args[1:], pairs); err != nil {
				return fmt.Errorf("the export did not finish: %w", err)
			}
			return nil
		}),
	}
	command.Flags().StringVar(&prefix, "prefix", "", "export only the keys that start with this `text`")
	return command
}
