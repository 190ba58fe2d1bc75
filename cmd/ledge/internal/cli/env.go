package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

// region is what clients sign with. The server accepts any.
const region = "us-east-1"

func (a *app) env() *cobra.Command {
	return &cobra.Command{
		Use:   "env",
		Short: "Print shell exports for aws-cli, the AWS SDKs and wrangler",
		Long: `Print shell commands that point aws-cli (2.13 or later), the AWS SDKs, wrangler and
other ledge commands at the running server. The output holds the secret key.`,
		Example: `  eval "$(ledge env)"
  ledge env --json`,
		Args: arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error { return a.printEnv(c.Context()) },
	}
}

func (a *app) printEnv(ctx context.Context) error {
	target, err := a.target()
	if err != nil {
		return err
	}
	server, err := adminapi.NewClient(target).Server(ctx)
	if err != nil {
		return err
	}
	set := map[string]string{
		"AWS_ENDPOINT_URL":      server.Endpoint,
		"AWS_ACCESS_KEY_ID":     target.AccessKey,
		"AWS_SECRET_ACCESS_KEY": target.SecretKey,
		"AWS_REGION":            region,
		"AWS_DEFAULT_REGION":    region,
		adminURLVar:             target.AdminURL,

		"CLOUDFLARE_API_BASE_URL": strings.TrimSuffix(target.AdminURL, "/") + adminapi.CloudflarePrefix,
		"CLOUDFLARE_API_TOKEN":    target.AccessKey + ":" + target.SecretKey,
		"CLOUDFLARE_ACCOUNT_ID":   adminapi.AccountID,
		"WRANGLER_SEND_METRICS":   "false",
	}
	// Left over from another account, these would spoil or overrule the above.
	unset := []string{"AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN", "AWS_ENDPOINT_URL_S3", "CLOUDFLARE_API_KEY", "CF_API_KEY"}
	if target.CABundle != "" {
		set["AWS_CA_BUNDLE"] = target.CABundle
		set["NODE_EXTRA_CA_CERTS"] = target.CABundle
	}
	if a.remote() == "" {
		if set["LEDGE_DATA"], err = a.dataDir(); err != nil {
			return err
		}
		if !a.json {
			// A shell is better off with the folder, which outlives a change of port.
			delete(set, adminURLVar)
			unset = append(unset, adminURLVar)
		}
	}
	if a.json {
		return a.report(set, nil)
	}

	var script strings.Builder
	for _, name := range slices.Sorted(maps.Keys(set)) {
		fmt.Fprintf(&script, "export %s=%s\n", name, quote(set[name]))
	}
	fmt.Fprintln(&script, "unset", strings.Join(unset, " "))
	_, err = io.WriteString(a.Stdout, script.String())
	return err
}
