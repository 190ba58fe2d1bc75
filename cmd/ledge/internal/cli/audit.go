package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) audit() *cobra.Command {
	var query adminapi.AuditQuery
	var since string
	cmd := &cobra.Command{
		Use:     "audit",
		Short:   "List who changed the store's settings, newest first",
		Example: "  ledge audit\n  ledge audit --user alice --since 7d\n  ledge audit --match photos --limit 0 --json",
		Args:    arguments(0, 0),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, _ []string) (err error) {
			if query.Limit < 0 {
				return misuseError("--limit cannot be negative")
			}
			if query.Since, err = parseSince(since, time.Now()); err != nil {
				return err
			}
			entries, more, err := readAudit(ctx, client, query)
			if err != nil {
				return err
			}
			if more {
				defer fmt.Fprintln(a.Stderr, "There are older entries: raise --limit, or make it 0 for all.")
			}
			return a.report(entries, func(w io.Writer) { describeAudit(w, entries) })
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&query.User, "user", "", "only what this `user` did")
	flags.StringVar(&query.Match, "match", "", "only entries with this `text` in the operation, target, details, access key or request id")
	flags.StringVar(&since, "since", "", "only from this `time` on: an age such as 90m or 7d, a date in UTC, or an RFC 3339 time")
	flags.IntVar(&query.Limit, "limit", 50, "the most `entries` to list; 0 for all")
	return cmd
}

func parseSince(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return now.AddDate(0, 0, -int(days)), nil
	}
	return time.Time{}, misuseError(fmt.Sprintf("--since takes an age such as 90m or 7d, a date such as 2026-12-01, or an RFC 3339 time, not %q", text))
}

// readAudit follows pages until it has query.Limit entries, or all if that is zero.
func readAudit(ctx context.Context, client *adminapi.Client, query adminapi.AuditQuery) (entries []adminapi.AuditEntry, more bool, err error) {
	entries = []adminapi.AuditEntry{}
	for wanted := query.Limit; wanted == 0 || len(entries) < wanted; {
		if query.Limit = adminapi.MaxAuditPage; wanted > 0 {
			query.Limit = min(query.Limit, wanted-len(entries))
		}
		page, err := client.Audit(ctx, query)
		if err != nil {
			return nil, false, err
		}
		entries = append(entries, page.Entries...)
		if query.Cursor = page.Cursor; page.Cursor == "" {
			return entries, false, nil
		}
	}
	return entries, true, nil
}

func describeAudit(w io.Writer, entries []adminapi.AuditEntry) {
	fmt.Fprintln(w, "TIME\tUSER\tCLIENT\tOUTCOME\tCHANGE")
	for _, e := range entries {
		// A route's pattern would only repeat its path.
		verb, _, _ := strings.Cut(e.Operation, " ")
		change := verb + " " + cell(e.Target)
		for _, name := range slices.Sorted(maps.Keys(e.Details)) {
			change += " " + name + "=" + cell(e.Details[name])
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\n", e.Time.Format(time.RFC3339), cell(cmp.Or(e.User, "-")), cmp.Or(e.Client, "-"), e.Outcome, change)
	}
}
