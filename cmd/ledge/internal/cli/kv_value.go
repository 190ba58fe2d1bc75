package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

func (a *app) putValue() *cobra.Command {
	var options adminapi.ValueOptions
	var file string
	command := &cobra.Command{
		Use:     "put NS KEY [VALUE]",
		Short:   "Store a value, or a file's bytes",
		Example: "  ledge kv put sessions alice signed-in --ttl 3600\n  ledge kv put assets logo --file logo.png --metadata '{\"type\":\"image/png\"}'",
		Args: func(c *cobra.Command, args []string) error {
			if len(args) == 3 && file == "" { // a value may be empty
				return arguments(2, 2)(c, args[:2])
			}
			if len(args) == 2 && file != "" {
				return arguments(2, 2)(c, args)
			}
			return fmt.Errorf("usage: %s, with either VALUE or --file", c.UseLine())
		},
		PreRunE: func(c *cobra.Command, _ []string) error {
			if c.Flags().Changed("ttl") && options.TTL == 0 || c.Flags().Changed("expiration") && options.Expiration == 0 {
				return misuseError("--ttl and --expiration cannot be 0: leave them out to keep a key for ever")
			}
			return nil
		},
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) (err error) {
			var value []byte
			if file == "" {
				value = []byte(args[2])
			} else if value, err = a.readValue(file); err != nil {
				return err
			}
			if err := client.PutValue(ctx, args[0], args[1], value, options); err != nil {
				return err
			}
			return a.report(map[string]any{"key": args[1], "size": len(value)}, func(io.Writer) {})
		}),
	}
	flags := command.Flags()
	flags.StringVar(&file, "file", "", "take the value from this `path`, or from standard input if it is -")
	flags.StringVar(&options.Metadata, "metadata", "", "store this `JSON` with the key")
	flags.Int64Var(&options.TTL, "ttl", 0, "expire after this many `seconds`, at least 60")
	flags.Int64Var(&options.Expiration, "expiration", 0, "expire at this `time`, in seconds since 1970")
	flags.BoolVar(&options.IfAbsent, "if-absent", false, "fail if the key is there already")
	return command
}

func (a *app) readValue(path string) ([]byte, error) {
	file, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	value, err := io.ReadAll(io.LimitReader(file, namespace.MaxValueBytes+1))
	if len(value) > namespace.MaxValueBytes {
		return nil, fmt.Errorf("%s is over %s, the limit of a value", path, size(namespace.MaxValueBytes))
	}
	return value, err
}

func (a *app) getValue() *cobra.Command {
	var metadata bool
	command := &cobra.Command{
		Use:   "get NS KEY",
		Short: "Print a value's exact bytes",
		Args:  arguments(2, 2),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			if !metadata {
				return a.printValue(ctx, client, args[0], args[1])
			}
			text, err := client.Metadata(ctx, args[0], args[1])
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(a.Stdout, string(text))
			return err
		}),
	}
	command.Flags().BoolVar(&metadata, "metadata", false, "print the key's metadata instead")
	return command
}

func (a *app) printValue(ctx context.Context, client *adminapi.Client, name, key string) error {
	body, err := client.Value(ctx, name, key)
	if err != nil {
		return err
	}
	defer body.Close()
	if !a.json {
		_, err = io.Copy(a.Stdout, body)
		return err
	}
	var value bytes.Buffer
	if _, err := value.ReadFrom(body); err != nil {
		return err
	}
	if utf8.Valid(value.Bytes()) {
		return a.report(map[string]any{"key": key, "value": value.String()}, nil)
	}
	return a.report(map[string]any{"key": key, "value": value.Bytes(), "base64": true}, nil)
}

func (a *app) deleteValue() *cobra.Command {
	return &cobra.Command{
		Use:   "delete NS KEY",
		Short: "Delete a key, if it is there",
		Args:  arguments(2, 2),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			if err := client.DeleteValue(ctx, args[0], args[1]); err != nil {
				return err
			}
			return a.report(map[string]string{"key": args[1]}, func(io.Writer) {})
		}),
	}
}
