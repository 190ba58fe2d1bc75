package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) versions() *cobra.Command {
	return &cobra.Command{
		Use:   "versions SCRIPT",
		Short: "List the versions that a script keeps, newest first",
		Args:  arguments(1, 1),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			script, err := client.Script(ctx, args[0])
			if err != nil {
				return err
			}
			versions, err := client.Versions(ctx, args[0])
			if err != nil {
				return err
			}
			return a.report(versions, func(w io.Writer) {
				fmt.Fprintln(w, "NUMBER\tVERSION\tCREATED\tSIZE\tTAG\tMESSAGE")
				for _, v := range versions {
					live := ""
					if v.Version == script.Version {
						live = " (live)"
					}
					fmt.Fprintf(w, "%d%s\t%s\t%s\t%s\t%s\t%s\n", v.Number, live, v.Version, v.Created.Format(time.RFC3339),
						size(int64(v.Size)), cell(cmp.Or(v.Tag, "-")), cell(cmp.Or(v.Message, "-")))
				}
			})
		}),
	}
}

func (a *app) deployments() *cobra.Command {
	return &cobra.Command{
		Use:   "deployments SCRIPT",
		Short: "List when a script's versions went live, newest first",
		Args:  arguments(1, 1),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			deployments, err := client.Deployments(ctx, args[0])
			if err != nil {
				return err
			}
			return a.report(deployments, func(w io.Writer) {
				fmt.Fprintln(w, "DEPLOYED\tVERSION\tMESSAGE")
				for _, d := range deployments {
					fmt.Fprintf(w, "%s\t%s\t%s\n", d.Created.Format(time.RFC3339), d.Version, cell(cmp.Or(d.Message, "-")))
				}
			})
		}),
	}
}

func (a *app) rollback() *cobra.Command {
	return a.activating(&cobra.Command{
		Use:   "rollback SCRIPT [VERSION]",
		Short: "Go back to the version that was live before, or to the one named",
		Long: `Make an earlier version live, with the bindings, secrets and assets that it had.
Routes, cron triggers and stored data stay as they are. Each rollback goes one
step further back. VERSION is a number or an id from 'ledge script versions'.`,
		Example: "  ledge script rollback api\n  ledge script rollback api 12 -m 'logins fail'",
		Args:    arguments(1, 2),
	})
}

func (a *app) activate() *cobra.Command {
	return a.activating(&cobra.Command{
		Use:     "activate SCRIPT VERSION",
		Short:   "Make a version live, given its number or id",
		Example: "  ledge deploy . --upload-only\n  ledge script activate api 13",
		Args:    arguments(2, 2),
	})
}

func (a *app) activating(command *cobra.Command) *cobra.Command {
	var want adminapi.Activation
	command.Flags().StringVarP(&want.Message, "message", "m", "", "`text` to say why")
	command.RunE = a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
		if len(args) == 2 {
			want.Version = args[1]
		}
		done, err := client.Activate(ctx, args[0], want)
		if err != nil {
			return err
		}
		return a.report(done, func(w io.Writer) {
			fmt.Fprintf(w, "Version %d of %s is live (%s).\n", done.Number, args[0], done.Version)
			if len(done.ChangedSecrets) > 0 {
				fmt.Fprintf(w, "These secrets changed with it: %s.\n", strings.Join(done.ChangedSecrets, ", "))
			}
		})
	})
	return command
}
