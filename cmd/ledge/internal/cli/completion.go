package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/hyperdrive"
)

const completionTimeout = 2 * time.Second // someone is waiting at a prompt

// addCompletion teaches every command to complete its arguments and flags. It goes
// by what the help calls them, so a new command needs nothing more.
func (a *app) addCompletion(root *cobra.Command) {
	var teach func(*cobra.Command)
	teach = func(c *cobra.Command) {
		if c.ValidArgsFunction == nil {
			c.ValidArgsFunction = a.completeArgument
		}
		for _, flags := range []*pflag.FlagSet{c.Flags(), c.PersistentFlags()} {
			flags.VisitAll(func(flag *pflag.Flag) {
				// It fails only for a flag that has a function of its own.
				_ = c.RegisterFlagCompletionFunc(flag.Name, a.completeFlag(flag))
			})
		}
		for _, sub := range c.Commands() {
			teach(sub)
		}
	}
	teach(root)

	root.InitDefaultCompletionCmd()
	if shells, _, err := root.Find([]string{"completion"}); err == nil {
		shells.RunE = func(c *cobra.Command, _ []string) error { return c.Help() } // as in group
	}
}

func (a *app) completeArgument(c *cobra.Command, given []string, typed string) ([]string, cobra.ShellCompDirective) {
	places := strings.Fields(c.Use)[1:]
	if len(given) >= len(places) {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	kind := strings.Trim(places[len(given)], "[]{}.")
	switch {
	case c.Name() == "create" || c.Name() == "add" && kind == "HOST":
		kind = "" // a new name
	case kind == "NAME" && c.Parent().Name() == "hyperdrive":
		kind = "HYPERDRIVE"
	}
	return a.candidates(c.Context(), kind, typed)
}

func (a *app) completeFlag(flag *pflag.Flag) cobra.CompletionFunc {
	return func(c *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		kind, _ := pflag.UnquoteUsage(flag)
		return a.candidates(c.Context(), strings.ToUpper(kind), typed)
	}
}

// candidates returns the values of a kind that start with what was typed. A
// server that does not answer gives none: a prompt is no place for an error.
func (a *app) candidates(ctx context.Context, kind, typed string) ([]string, cobra.ShellCompDirective) {
	var found []string
	switch kind {
	case "FILE", "PATH", "DEST", "BACKUP":
		return nil, cobra.ShellCompDirectiveDefault
	case "FOLDER":
		return nil, cobra.ShellCompDirectiveFilterDirs
	case "LEVEL":
		found = []string{"debug", "info", "warn", "error"}
	case "FORMAT":
		found = []string{"text", "json"}
	case "EVENTS":
		found = slices.Sorted(maps.Keys(eventFamilies()))
	case "OUTCOME":
		found = []string{"ok", "error", "canceled"}
	default:
		if target, err := a.target(); err == nil {
			ctx, cancel := context.WithTimeout(ctx, completionTimeout)
			defer cancel()
			found = namesOnServer(ctx, adminapi.NewClient(target), kind)
		}
	}
	return slices.DeleteFunc(found, func(name string) bool {
		return !strings.HasPrefix(name, typed) || strings.ContainsFunc(name, meansSomethingToAShell)
	}), cobra.ShellCompDirectiveNoFileComp
}

// meansSomethingToAShell matters since users choose names, and some shells expand candidates.
func meansSomethingToAShell(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
}

func namesOnServer(ctx context.Context, c *adminapi.Client, kind string) []string {
	switch kind {
	case "BUCKET":
		return namesOf(ctx, c.Buckets, func(b adminapi.Bucket) string { return b.Name })
	case "SCRIPT":
		return namesOf(ctx, c.Scripts, func(s adminapi.Script) string { return s.Name })
	case "NS", "NAMESPACE":
		return namesOf(ctx, c.Namespaces, func(n adminapi.Namespace) string { return n.Title })
	case "DB":
		return namesOf(ctx, c.Databases, func(d adminapi.Database) string { return d.Name })
	case "HOST":
		return namesOf(ctx, c.Domains, func(d adminapi.Domain) string { return d.Host })
	case "ACCESS_KEY":
		return namesOf(ctx, c.Keys, func(k adminapi.Key) string { return k.AccessKey })
	case "NODE":
		return namesOf(ctx, c.Nodes, func(n adminapi.Node) string { return n.ID })
	case "HYPERDRIVE":
		return namesOf(ctx, c.Hyperdrives, func(h hyperdrive.Config) string { return h.Name })
	}
	return nil
}

func namesOf[T any](ctx context.Context, list func(context.Context) ([]T, error), name func(T) string) (names []string) {
	items, _ := list(ctx) // none on failure
	for _, item := range items {
		names = append(names, name(item))
	}
	return names
}
