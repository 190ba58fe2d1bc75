package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) secret() *cobra.Command {
	return group("secret", "Give a script values that are encrypted, and never shown again",
		&cobra.Command{
			Use:     "put SCRIPT NAME",
			Short:   "Set a secret, whose value is typed or piped in",
			Example: "  ledge script secret put api TOKEN\n  ledge script secret put api SIGNING_KEY < key.pem",
			Args:    arguments(2, 2),
			RunE: a.changingSecrets(func(args []string) (map[string]*string, error) {
				value, err := a.readSecret()
				return map[string]*string{args[0]: &value}, err
			}),
		},
		&cobra.Command{
			Use:     "bulk SCRIPT [FILE]",
			Short:   "Set many secrets at once, from a JSON object or NAME=VALUE lines",
			Example: "  ledge script secret bulk api .env.production",
			Args:    arguments(1, 2),
			RunE:    a.changingSecrets(a.readSecrets),
		},
		&cobra.Command{
			Use:     "list SCRIPT",
			Aliases: []string{"ls"},
			Short:   "List the names of a script's secrets",
			Args:    arguments(1, 1),
			RunE:    a.calling(a.listSecrets),
		},
		&cobra.Command{
			Use:     "delete SCRIPT NAME...",
			Aliases: []string{"rm"},
			Short:   "Delete secrets",
			Args:    arguments(2, math.MaxInt),
			RunE: a.changingSecrets(func(names []string) (map[string]*string, error) {
				changes := map[string]*string{}
				for _, name := range names {
					changes[name] = nil
				}
				return changes, nil
			}),
		},
	)
}

// changingSecrets makes a command of a function of the arguments after SCRIPT.
func (a *app) changingSecrets(read func(args []string) (map[string]*string, error)) func(*cobra.Command, []string) error {
	return a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
		changes, err := read(args[1:])
		if err != nil {
			return err
		}
		release, err := client.SetSecrets(ctx, args[0], changes)
		if err != nil {
			return err
		}
		return a.report(release, func(w io.Writer) {
			fmt.Fprintf(w, "Changed %s of %s. Version %d is live.\n", count(len(changes), "secret"), release.Name, release.Number)
		})
	})
}

func (a *app) listSecrets(ctx context.Context, client *adminapi.Client, args []string) error {
	script, err := client.Script(ctx, args[0])
	if err != nil {
		return err
	}
	names := []string{}
	for _, b := range script.Bindings {
		if b.Kind == functions.SecretBinding {
			names = append(names, b.Name)
		}
	}
	slices.Sort(names)
	return a.report(names, func(w io.Writer) {
		for _, name := range names {
			fmt.Fprintln(w, cell(name))
		}
	})
}
