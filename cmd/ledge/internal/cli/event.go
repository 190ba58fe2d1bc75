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

func (a *app) event() *cobra.Command {
	return group("event", "Tell a script or a webhook when objects are created or deleted",
		a.addEventRule(),
		&cobra.Command{
			Use: "list BUCKET", Aliases: []string{"ls"}, Short: "List a bucket's rules, with their backlogs and last failures",
			Args: arguments(1, 1), RunE: a.calling(a.listEventRules),
		},
		&cobra.Command{
			Use: "remove BUCKET ID", Aliases: []string{"rm", "delete"}, Short: "Remove a rule",
			Args: arguments(2, 2), RunE: a.calling(a.removeEventRule),
		},
		&cobra.Command{
			Use: "secret BUCKET ID", Short: "Print the secret that a rule's webhooks are signed with",
			Args: arguments(2, 2), RunE: a.calling(a.showEventSecret),
		},
		&cobra.Command{
			Use: "purge BUCKET ID", Short: "Discard the events that a rule has not yet delivered",
			Args: arguments(2, 2), RunE: a.calling(a.purgeEvents),
		},
	)
}

func (a *app) addEventRule() *cobra.Command {
	var rule adminapi.EventRule
	var on []string
	cmd := &cobra.Command{
		Use:     "add BUCKET (--script NAME | --webhook URL)",
		Short:   "Add a rule, in place of any with the same id",
		Example: "  ledge event add photos --script thumbnails --on created --suffix .jpg\n  ledge event add photos --webhook https://example.org/hook",
		Args:    arguments(1, 1),
		PreRunE: func(*cobra.Command, []string) (err error) {
			if (rule.Script == "") == (rule.Webhook == "") {
				return misuseError("give either --script or --webhook")
			}
			rule.Events, err = s3Events(on)
			return err
		},
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			bucket := bucketName(args[0])
			added, err := client.AddEventRule(ctx, bucket, rule)
			if err != nil {
				return err
			}
			if strings.Contains(rule.Prefix+rule.Suffix, "*") {
				a.note("A filter has no wildcards, so this one matches only keys that have a * in that place.")
			}
			return a.report(added, func(w io.Writer) {
				fmt.Fprintf(w, "Rule %s sends the events of %s to %s.\n", added.ID, bucket, eventTarget(added))
				if added.Webhook != "" {
					fmt.Fprintf(w, "To check their signatures: ledge event secret %s %s\n", bucket, quote(added.ID))
				}
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&rule.Script, "script", "", "the `script` that gets the events")
	flags.StringVar(&rule.Webhook, "webhook", "", "the `URL` that they are posted to")
	flags.StringSliceVar(&on, "on", []string{"created", "deleted", "expired"}, "which `events`; S3's names, such as s3:ObjectCreated:Copy, work too")
	flags.StringVar(&rule.Prefix, "prefix", "", "only for keys that start with this `text`")
	flags.StringVar(&rule.Suffix, "suffix", "", "only for keys that end with this `text`")
	flags.StringVar(&rule.ID, "id", "", "the rule's `name` (default: made from its settings)")
	return cmd
}

// eventFamilies pairs the words of --on with S3's names.
func eventFamilies() map[string]string {
	return map[string]string{"created": "s3:ObjectCreated:*", "deleted": "s3:ObjectRemoved:*", "expired": "s3:LifecycleExpiration:*"}
}

func s3Events(on []string) ([]string, error) {
	events := make([]string, len(on))
	for i, word := range on {
		if events[i] = cmp.Or(eventFamilies()[word], word); !strings.HasPrefix(events[i], "s3:") {
			return nil, misuseError(fmt.Sprintf("--on takes created, deleted, expired or a name such as s3:ObjectCreated:Copy, not %q", word))
		}
	}
	return events, nil
}

// eventWords spells events as --on takes them.
func eventWords(events []string) string {
	words := strings.Join(events, ",")
	for word, family := range eventFamilies() {
		words = strings.ReplaceAll(words, family, word)
	}
	return words
}

func eventTarget(r adminapi.EventStatus) string { return cmp.Or(r.Webhook, "script "+r.Script) }

func (a *app) listEventRules(ctx context.Context, client *adminapi.Client, args []string) error {
	rules, err := client.EventRules(ctx, bucketName(args[0]))
	if err != nil {
		return err
	}
	return a.report(rules, func(w io.Writer) {
		fmt.Fprintln(w, "ID\tTARGET\tEVENTS\tKEYS\tBACKLOG\tLAST FAILURE")
		for _, r := range rules {
			failure := "-"
			if r.LastError != "" {
				failure = r.FailedAt.Format(time.RFC3339) + " " + cell(r.LastError)
			}
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%d\t%s\n", r.ID, eventTarget(r), eventWords(r.Events), cell(r.Prefix+"*"+r.Suffix), r.Backlog, failure)
		}
	})
}

func (a *app) removeEventRule(ctx context.Context, client *adminapi.Client, args []string) error {
	r, err := client.RemoveEventRule(ctx, bucketName(args[0]), args[1])
	if err != nil {
		return err
	}
	return a.report(r, func(w io.Writer) {
		fmt.Fprintf(w, "Removed %s.\n", r.ID)
		if r.Backlog > 0 {
			fmt.Fprintf(w, "Its backlog of %s is still delivered, unless the target keeps failing.\n", count(int(r.Backlog), "event"))
		}
	})
}

func (a *app) showEventSecret(ctx context.Context, client *adminapi.Client, args []string) error {
	s, err := client.EventSecret(ctx, bucketName(args[0]), args[1])
	if err != nil {
		return err
	}
	return a.report(s, func(w io.Writer) { fmt.Fprintln(w, s.Secret) })
}

func (a *app) purgeEvents(ctx context.Context, client *adminapi.Client, args []string) error {
	p, err := client.PurgeEvents(ctx, bucketName(args[0]), args[1])
	if err != nil {
		return err
	}
	return a.report(p, func(w io.Writer) { fmt.Fprintf(w, "Discarded %s.\n", count(int(p.Discarded), "event")) })
}
