package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/wrangler"
	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) deploy() *cobra.Command {
	var choice wrangler.Options
	var d adminapi.Deployment
	command := &cobra.Command{
		Use:   "deploy PATH",
		Short: "Deploy a JavaScript or TypeScript module, or a folder with a wrangler config",
		Long: `Bundle a module with its imports, and make it the live version of a script. If it
does not compile or start, the old version keeps serving.

PATH is a module, or a folder with wrangler.toml, wrangler.json or wrangler.jsonc,
or such a file. The buckets and KV namespaces that it binds are created if missing.

A script has a host of its own, NAME.fn.DOMAIN, which anyone may call. Attached to
a bucket, it also sees every read, write, delete and listing of that bucket.`,
		Example: `  ledge deploy api.ts                  # http://api.fn.localhost:9000/
  ledge deploy . --env staging
  ledge deploy security-headers.js --bucket site
  ledge deploy guard.js --name tokens --bucket files --anonymous`,
		Args: arguments(1, 1),
		PreRunE: func(c *cobra.Command, args []string) error {
			switch {
			case choice.Env != "" && !wrangler.IsProject(args[0]):
				return misuseError("--env needs a folder with a wrangler config")
			case d.Bucket == "" && (d.Anonymous || c.Flags().Changed("bucket")):
				return misuseError("name the bucket to attach the script to, with --bucket")
			case c.Flags().Changed("cpu-ms") && d.CPUMillis < 1:
				return misuseError("--cpu-ms must be at least 1")
			}
			return nil
		},
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			build := buildModule
			if wrangler.IsProject(args[0]) {
				build = buildProject
			}
			name, err := build(args[0], choice, &d)
			if err != nil {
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
	flags.StringVar(&choice.Name, "name", "", "the script's `name` (default: the config's, or the file's without its extension)")
	flags.StringVarP(&choice.Env, "env", "e", "", "the config's `environment` to deploy (default: its top level)")
	flags.StringVar(&d.Bucket, "bucket", "", "also attach the script to this `bucket`, in place of any other")
	flags.BoolVar(&d.Anonymous, "anonymous", false, anonymousHelp)
	flags.IntVar(&d.CPUMillis, "cpu-ms", 0, "the CPU time that a request may use, in `milliseconds` (default: the config's, or 1000)")
	return command
}

// buildModule fills in d from a lone module, and returns the script's name.
func buildModule(path string, choice wrangler.Options, d *adminapi.Deployment) (name string, err error) {
	if name = cmp.Or(choice.Name, scriptName(path)); name == "" {
		return "", misuseError("the file's name makes no script name: give one with --name")
	}
	d.Bundle, err = functions.Build(path)
	return name, err
}

// buildProject is buildModule for a wrangler config, which flags override.
func buildProject(path string, choice wrangler.Options, d *adminapi.Deployment) (name string, err error) {
	project, err := wrangler.Load(path, choice)
	if err != nil {
		return "", err
	}
	project.Settings.CPUMillis = cmp.Or(d.CPUMillis, project.Settings.CPUMillis)
	d.DeployOptions = project.Settings
	d.Bundle, err = project.Build()
	return project.Name, err
}

// describeBinding leaves out the values of vars, which end up in build logs.
func describeBinding(b functions.Binding) string {
	switch b.Kind {
	case functions.KVBinding:
		return "KV namespace " + b.Namespace
	case functions.R2Binding:
		return "bucket " + b.Bucket
	case functions.TextBinding, functions.JSONBinding:
		return "var"
	}
	return string(b.Kind)
}

func describeDeploy(w io.Writer, s adminapi.Script) {
	fmt.Fprintf(w, "Deployed %s (%s, version %s).\n", s.Name, size(int64(s.Size)), s.Version)
	for _, b := range s.Bindings {
		created := ""
		if slices.Contains(s.Created, b.Name) {
			created = " (created)"
		}
		fmt.Fprintf(w, "  env.%s\t%s%s\n", cell(b.Name), describeBinding(b), created)
	}
	if len(s.CompatibilityFlags) > 0 {
		fmt.Fprintf(w, "These compatibility flags have no effect: %s.\n", strings.Join(s.CompatibilityFlags, ", "))
	}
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
