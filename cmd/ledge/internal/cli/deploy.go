package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) deploy() *cobra.Command {
	var name string
	var d adminapi.Deployment
	command := &cobra.Command{
		Use:   "deploy PATH",
		Short: "Deploy a JavaScript or TypeScript module",
		Long: `Bundle a module with its imports, and make it the live version of a script. If it
does not compile or start, the old version keeps serving.

A script has a host of its own, NAME.fn.DOMAIN, which anyone may call. Attached to
a bucket, it also sees every read, write, delete and listing of that bucket.`,
		Example: `  ledge deploy api.ts                  # http://api.fn.localhost:9000/
  ledge deploy security-headers.js --bucket site
  ledge deploy guard.js --name tokens --bucket files --anonymous`,
		Args: arguments(1, 1),
		PreRunE: func(c *cobra.Command, _ []string) error {
			switch {
			case d.Bucket == "" && (d.Anonymous || c.Flags().Changed("bucket")):
				return misuseError("name the bucket to attach the script to, with --bucket")
			case c.Flags().Changed("cpu-ms") && d.CPUMillis < 1:
				return misuseError("--cpu-ms must be at least 1")
			}
			return nil
		},
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) (err error) {
			if name = cmp.Or(name, scriptName(args[0])); name == "" {
				return misuseError("the file's name makes no script name: give one with --name")
			}
			if d.Bundle, err = functions.Build(args[0]); err != nil {
				return err
			}
			d.Bucket = bucketName(d.Bucket)
			script, err := client.Deploy(ctx, name, d)
			if err != nil {
				return err
			}
			return a.report(script, func(w io.Writer) { describeDeploy(w, script) })
		}),
	}
	flags := command.Flags()
	flags.StringVar(&name, "name", "", "the script's `name` (default: the file's, without its extension)")
	flags.StringVar(&d.Bucket, "bucket", "", "also attach the script to this `bucket`, in place of any other")
	flags.BoolVar(&d.Anonymous, "anonymous", false, anonymousHelp)
	flags.IntVar(&d.CPUMillis, "cpu-ms", 0, "the CPU time that a request may use, in `milliseconds` (default 1000)")
	return command
}

func describeDeploy(w io.Writer, s adminapi.Script) {
	fmt.Fprintf(w, "Deployed %s (%s, version %s).\n", s.Name, size(int64(s.Size)), s.Version)
	if len(s.Buckets) > 0 {
		fmt.Fprintf(w, "It is attached to %s.\n", strings.Join(s.Buckets, ", "))
	} else {
		fmt.Fprintln(w, s.URL)
	}
}

// scriptName makes a host label from a file's name: My_Api.v2.ts is my-api-v2.
func scriptName(path string) string {
	base := strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	words := strings.FieldsFunc(base, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return strings.Join(words, "-")
}
