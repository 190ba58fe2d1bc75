package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

const anonymousHelp = "send the script unsigned requests that would be refused, making it the gatekeeper"

func (a *app) script() *cobra.Command {
	return group("script", "Manage scripts: versions, secrets, cron triggers, buckets and logs",
		&cobra.Command{
			Use:     "list",
			Aliases: []string{"ls"},
			Short:   "List the scripts and the buckets that they are attached to",
			Args:    arguments(0, 0),
			RunE:    a.calling(a.listScripts),
		},
		a.attach(),
		a.detach(),
		a.versions(),
		a.deployments(),
		a.rollback(),
		a.activate(),
		a.secret(),
		a.cron(),
		a.tail(),
		&cobra.Command{
			Use:     "delete SCRIPT",
			Aliases: []string{"rm"},
			Short:   "Delete a script that is attached to no bucket",
			Example: "  ledge script delete api",
			Args:    arguments(1, 1),
			RunE:    a.calling(a.deleteScript),
		},
	)
}

func (a *app) listScripts(ctx context.Context, client *adminapi.Client, _ []string) error {
	scripts, err := client.Scripts(ctx)
	if err != nil {
		return err
	}
	return a.report(scripts, func(w io.Writer) {
		fmt.Fprintln(w, "SCRIPT\tDEPLOYED\tSIZE\tCPU\tBUCKETS\tURL")
		for _, s := range scripts {
			if !hasOwnHost(s) {
				s.URL = "-"
			}
			fmt.Fprintf(w, "%s\t%s\t%s\t%d ms\t%s\t%s\n", s.Name, s.Deployed.Format(time.RFC3339),
				size(int64(s.Size)), s.CPUMillis, cmp.Or(strings.Join(s.Buckets, ","), "-"), s.URL)
		}
	})
}

func (a *app) attach() *cobra.Command {
	var anonymous bool
	command := &cobra.Command{
		Use:     "attach SCRIPT BUCKET",
		Short:   "Put a script in front of a bucket, in place of any other",
		Example: "  ledge script attach security-headers site\n  ledge script attach guard --bucket files --anonymous",
	}
	command.Flags().BoolVar(&anonymous, "anonymous", false, anonymousHelp)
	return a.endingInBucket(command, 2, func(ctx context.Context, client *adminapi.Client, args []string) error {
		b, err := client.Attach(ctx, args[1], adminapi.Attachment{Script: args[0], Anonymous: anonymous})
		if err != nil {
			return err
		}
		return a.report(b, func(w io.Writer) { fmt.Fprintf(w, "%s is attached to %s.\n", b.Script, b.Name) })
	})
}

func (a *app) detach() *cobra.Command {
	command := &cobra.Command{
		Use:     "detach [SCRIPT] BUCKET",
		Short:   "Leave a bucket without a script; the script stays deployed",
		Example: "  ledge script detach site\n  ledge script detach guard --bucket files    # only if guard is its script",
	}
	return a.endingInBucket(command, 1, func(ctx context.Context, client *adminapi.Client, args []string) error {
		var script string
		if len(args) == 2 {
			script = args[0]
		}
		b, err := client.Detach(ctx, args[len(args)-1], script)
		if err != nil {
			return err
		}
		return a.report(b, func(w io.Writer) { fmt.Fprintf(w, "%s has no script.\n", b.Name) })
	})
}

// endingInBucket completes a command of up to two arguments, the last of them a
// bucket. That one may also be given as --bucket, which is how deploy takes it.
func (a *app) endingInBucket(command *cobra.Command, least int, act action) *cobra.Command {
	flag := command.Flags().String("bucket", "", "the `bucket`, instead of the last argument")
	all := func(args []string) []string {
		if *flag == "" {
			return args
		}
		return append(slices.Clone(args), *flag)
	}
	command.Args = func(c *cobra.Command, args []string) error { return arguments(least, 2)(c, all(args)) }
	command.RunE = a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
		args = all(args)
		args[len(args)-1] = bucketName(args[len(args)-1])
		return act(ctx, client, args)
	})
	return command
}

func (a *app) deleteScript(ctx context.Context, client *adminapi.Client, args []string) error {
	script, err := client.DeleteScript(ctx, args[0])
	if err != nil {
		return err
	}
	return a.report(script, func(w io.Writer) { fmt.Fprintf(w, "Deleted %s.\n", script.Name) })
}
