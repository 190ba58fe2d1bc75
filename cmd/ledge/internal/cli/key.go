package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) key() *cobra.Command {
	return group("key", "Create, list and revoke users' access keys",
		a.createKey(),
		&cobra.Command{
			Use:     "list",
			Aliases: []string{"ls"},
			Short:   "List the keys and their limits, without their secrets",
			Args:    arguments(0, 0),
			RunE:    a.calling(a.listKeys),
		},
		&cobra.Command{
			Use:   "revoke ACCESS_KEY",
			Short: "End a key at once; its user keeps its buckets",
			Args:  arguments(1, 1),
			RunE:  a.calling(a.revokeKey),
		},
	)
}

func (a *app) createKey() *cobra.Command {
	var spec adminapi.KeySpec
	command := &cobra.Command{
		Use:   "create USER",
		Short: "Create a key, and its user if that is new",
		Long: `Create an access key. Its secret is shown once, and cannot be asked for again.

A user owns the buckets and KV namespaces that it creates. With --bucket or
--namespace, the key reaches only what is named, including what root owns.`,
		Example: "  ledge key create alice\n  ledge key create backup --bucket photos --read-only --expires 30d\n" +
			"  ledge key create app --namespace sessions",
		Args: arguments(1, 1),
		PreRunE: func(c *cobra.Command, _ []string) error {
			given := c.Flags().Changed("access-key") || c.Flags().Changed("secret-key")
			if given && (spec.AccessKey == "" || spec.SecretKey == "") {
				return misuseError("--access-key and --secret-key go together, and cannot be empty")
			}
			return nil
		},
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			spec.User = args[0]
			for i, bucket := range spec.Buckets {
				spec.Buckets[i] = bucketName(bucket)
			}
			key, err := client.CreateKey(ctx, spec)
			if err != nil {
				return err
			}
			return a.report(key, func(w io.Writer) {
				fmt.Fprintf(w, "User\t%s\nAccess key\t%s\nSecret key\t%s\n", key.User, key.AccessKey, key.SecretKey)
				fmt.Fprintf(w, "Rights\t%s\nExpires\t%s\n\nThe secret is not shown again.\n", rights(key), expiry(key))
			})
		}),
	}
	flags := command.Flags()
	flags.StringVar(&spec.AccessKey, "access-key", "", "use this `id` (default: random)")
	flags.StringVar(&spec.SecretKey, "secret-key", "", "use this `secret` (default: random)")
	flags.StringArrayVar(&spec.Buckets, "bucket", nil, "limit the key to this `bucket`; repeat for each")
	flags.StringArrayVar(&spec.Namespaces, "namespace", nil, "limit the key to this KV `namespace`, by title or id; repeat for each")
	flags.BoolVar(&spec.ReadOnly, "read-only", false, "let the key change nothing")
	flags.Func("expires", "`when` the key ends: 90m, 12h, 30d, a date in UTC or an RFC 3339 time (default: never)", func(text string) (err error) {
		spec.Expires, err = parseExpiry(text, time.Now())
		return err
	})
	return command
}

func parseExpiry(text string, now time.Time) (time.Time, error) {
	for _, layout := range [...]string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil && t.After(now) {
			return t, nil
		}
	}
	if number, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil && days > 0 {
			return now.UTC().AddDate(0, 0, int(days)), nil
		}
	}
	if span, err := time.ParseDuration(text); err == nil && span > 0 {
		return now.Add(span), nil
	}
	return time.Time{}, misuseError("give a span such as 12h or 30d, or a future time such as 2035-01-31 or 2035-01-31T12:00:00Z")
}

func (a *app) listKeys(ctx context.Context, client *adminapi.Client, _ []string) error {
	keys, err := client.Keys(ctx)
	if err != nil {
		return err
	}
	return a.report(keys, func(w io.Writer) {
		fmt.Fprintln(w, "USER\tACCESS KEY\tEXPIRES\tRIGHTS")
		for _, key := range keys {
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", key.User, key.AccessKey, expiry(key), rights(key))
		}
	})
}

func (a *app) revokeKey(ctx context.Context, client *adminapi.Client, args []string) error {
	key, err := client.RevokeKey(ctx, args[0])
	if err != nil {
		return err
	}
	return a.report(key, func(w io.Writer) { fmt.Fprintf(w, "The key %s of %s is revoked.\n", key.AccessKey, key.User) })
}

func rights(key adminapi.Key) string {
	names := slices.Clone(key.Buckets)
	for _, id := range key.Namespaces {
		names = append(names, "namespace "+cell(id))
	}
	reach := cmp.Or(strings.Join(names, ", "), "the user's buckets and namespaces")
	switch {
	case key.Root:
		return "everything"
	case key.ReadOnly:
		return "read " + reach
	}
	return "read and write " + reach
}

func expiry(key adminapi.Key) string {
	switch {
	case key.Expires.IsZero():
		return "never"
	case key.Expires.Before(time.Now()):
		return "expired"
	}
	return key.Expires.Format(time.RFC3339)
}
