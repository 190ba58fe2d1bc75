package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) exportPairs() *cobra.Command {
	var prefix string
	command := &cobra.Command{
		Use:   "export NS [FILE]",
		Short: "Write a namespace as wrangler's bulk JSON",
		Long: `Write a namespace's pairs, with their metadata and expirations, to a file or to
standard output. "ledge kv import" and "wrangler kv bulk put" read the result.`,
		Args: arguments(1, 2),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			pairs, err := client.ExportPairs(ctx, args[0], prefix)
			if err != nil {
				return err
			}
			defer pairs.Close()
			if len(args) == 2 && args[1] != "-" {
				err = replaceFile(args[1], pairs)
			} else {
				_, err = io.Copy(a.Stdout, pairs)
			}
			if err != nil {
				return fmt.Errorf("the export did not finish: %w", err)
			}
			return nil
		}),
	}
	command.Flags().StringVar(&prefix, "prefix", "", "export only the keys that start with this `text`")
	return command
}

// replaceFile leaves what was at path until all of content is durable.
func replaceFile(path string, content io.Reader) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file: redirect standard output to it instead", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".ledge-export")
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
