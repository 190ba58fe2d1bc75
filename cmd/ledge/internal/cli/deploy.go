package cli

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/wrangler"
	"github.com/ledgestore/ledge/internal/adminapi"
)

// deployChoice is what flags say about a deployment that the server need not know.
type deployChoice struct {
	wrangler.Options
	resendAssets bool
}

func (a *app) deploy() *cobra.Command {
	var choice deployChoice
	var d adminapi.Deployment
	command := &cobra.Command{
		Use:   "deploy PATH",
		Short: "Deploy a JavaScript or TypeScript module, or a folder with a wrangler config",
		Long: `Bundle a module with its imports, and make it the live version of a script. If it
does not compile or start, the old version keeps serving.

PATH is a module, or a folder with wrangler.toml, wrangler.json or wrangler.jsonc,
or such a file. The buckets, KV namespaces and D1 databases that it binds are created
if missing, and its pending migrations are applied. Secrets are carried over
from the last version.

A script has a host of its own, NAME.fn.DOMAIN, which anyone may call. Attached to
a bucket, it also sees every read, write, delete and listing of that bucket.`,
		Example: `  ledge deploy api.ts                  # http://api.fn.localhost:9000/
  ledge deploy . --env staging
  ledge deploy security-headers.js --bucket site
  ledge deploy guard.js --name tokens --bucket files --anonymous`,
		Args: arguments(1, 1),
		PreRunE: func(c *cobra.Command, args []string) error {
			if err := checkDeployFlags(c, args[0], choice, d); err != nil {
				return err
			}
			if c.Flags().Changed("cpu-ms") && d.CPUMillis < 1 {
				return misuseError("--cpu-ms must be at least 1")
			}
			return nil
		},
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			d.Bucket = bucketName(d.Bucket)
			script, err := a.deployPath(ctx, client, args[0], choice, d)
			if err != nil {
				return err
			}
			describe := describeDeploy
			if d.Standby {
				describe = describeUpload
			}
			return a.report(script, func(w io.Writer) { describe(w, script) })
		}),
	}
	flags := command.Flags()
	defineDeployFlags(flags, &choice, &d)
	flags.IntVar(&d.CPUMillis, "cpu-ms", 0, "the CPU time that a request may use, in `milliseconds` (default: the config's, or 1000)")
	flags.StringVarP(&d.Message, "message", "m", "", "`text` to describe the version")
	flags.StringVar(&d.Tag, "tag", "", "a short `label` for the version")
	flags.BoolVar(&d.Standby, "upload-only", false, "store a new version of a script, and leave the live one be")
	flags.BoolVar(&choice.resendAssets, "resend-assets", false, "upload every static asset, to mend any that a scrub found lost")
	return command
}

// defineDeployFlags defines those that deploy and dev share.
func defineDeployFlags(flags *pflag.FlagSet, choice *deployChoice, d *adminapi.Deployment) {
	flags.StringVar(&choice.Name, "name", "", "the script's `name` (default: the config's, or the file's without its extension)")
	flags.StringVarP(&choice.Env, "env", "e", "", "the config's `environment` to deploy (default: its top level)")
	flags.StringVar(&d.Bucket, "bucket", "", "also attach the script to this `bucket`, in place of any other")
	flags.BoolVar(&d.Anonymous, "anonymous", false, anonymousHelp)
}

func checkDeployFlags(c *cobra.Command, path string, choice deployChoice, d adminapi.Deployment) error {
	switch {
	case choice.Env != "" && !wrangler.IsProject(path):
		return misuseError("--env needs a folder with a wrangler config")
	case d.Bucket == "" && (d.Anonymous || c.Flags().Changed("bucket")):
		return misuseError("name the bucket to attach the script to, with --bucket")
	}
	return nil
}

// deployPath deploys a module or a project, with the choices that flags have made in d.
func (a *app) deployPath(ctx context.Context, client *adminapi.Client, path string, choice deployChoice, d adminapi.Deployment) (_ adminapi.Script, err error) {
	if wrangler.IsProject(path) {
		return a.deployProject(ctx, client, path, choice, d)
	}
	name := cmp.Or(choice.Name, scriptName(path))
	if name == "" {
		return adminapi.Script{}, misuseError("the file's name makes no script name: give one with --name")
	}
	if d.Bundle, err = functions.Build(path); err != nil {
		return adminapi.Script{}, err
	}
	return client.Deploy(ctx, name, d)
}

func (a *app) deployProject(ctx context.Context, client *adminapi.Client, path string, choice deployChoice, d adminapi.Deployment) (adminapi.Script, error) {
	p, err := wrangler.Load(path, choice.Options)
	if err != nil {
		return adminapi.Script{}, err
	}
	p.Settings.CPUMillis = cmp.Or(d.CPUMillis, p.Settings.CPUMillis)
	p.Settings.Bindings = overlay(p.Settings.Bindings, d.Bindings)
	d.DeployOptions, d.Crons, d.Migrations = p.Settings, p.Crons, p.Migrations
	d.DatabaseNames, d.Hyperdrives = p.DatabaseNames, p.Hyperdrives
	d.Routing = adminapi.Routing{Routes: p.Routes, Domains: p.Domains, OwnHost: p.OwnHost}
	if p.KeepVars {
		d.Keep = []functions.BindingKind{functions.TextBinding, functions.JSONBinding}
	}
	if d.Bundle, err = p.Build(); err == nil && p.Assets != nil {
		d.Assets, err = a.uploadAssets(ctx, client, p.Name, p.Assets, choice.resendAssets)
	}
	if err != nil {
		return adminapi.Script{}, err
	}
	return client.Deploy(ctx, p.Name, d)
}

// scriptName makes a host label from a file's name: My_Api.v2.ts is my-api-v2.
func scriptName(path string) string {
	base := strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	words := strings.FieldsFunc(base, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return strings.Join(words, "-")
}
