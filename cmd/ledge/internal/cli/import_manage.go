package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/s3client"
)

func (a *app) listImports() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "Show the buckets that were imported into, and which import on demand",
		Example: "  ledge import list",
		Args:    arguments(0, 0),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, _ []string) error {
			imports, err := client.Imports(ctx)
			if err != nil {
				return err
			}
			return a.report(imports, func(w io.Writer) {
				fmt.Fprintln(w, "BUCKET\tON DEMAND FROM")
				for _, i := range imports {
					from := "-"
					if i.OnDemand != nil {
						from = s3client.Location(*i.OnDemand).String()
					}
					fmt.Fprintf(w, "%s\t%s\n", i.Bucket, cell(from))
				}
			})
		}),
	}
}

func (a *app) stopImport() *cobra.Command {
	var forget bool
	command := &cobra.Command{
		Use:     "stop BUCKET",
		Short:   "Stop importing on demand, and erase the source's key",
		Example: "  ledge import stop photos\n  ledge import stop photos --forget    # once the move is over",
		Args:    arguments(1, 1),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			result, err := client.StopImport(ctx, bucketName(args[0]), forget)
			if err != nil {
				return err
			}
			return a.report(result, func(w io.Writer) {
				fmt.Fprintf(w, "%s fetches nothing on demand. What was copied stays.\n", result.Bucket)
				if forget {
					fmt.Fprintln(w, "Another import would bring back the keys that were deleted here.")
				}
			})
		}),
	}
	command.Flags().BoolVar(&forget, "forget", false, "also forget which keys were copied and which were deleted here")
	return command
}
