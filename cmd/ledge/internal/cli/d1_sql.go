package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) executeSQL() *cobra.Command {
	var params []string
	command := &cobra.Command{
		Use:   "execute DB SQL",
		Short: "Run statements as one transaction, and print their rows",
		Args:  arguments(2, 2),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			results, err := client.Query(ctx, args[0], args[1], params...)
			if err != nil {
				return err
			}
			return a.report(results, func(w io.Writer) {
				for _, result := range results {
					describeResult(w, result)
				}
			})
		}),
	}
	command.Flags().StringArrayVar(&params, "param", nil, "the `text` for the next ? of the last statement; may be repeated")
	return command
}

func describeResult(w io.Writer, r adminapi.QueryResult) {
	if len(r.Results.Columns) == 0 {
		fmt.Fprintf(w, "Changed %s.\n", count(r.Meta.Changes, "row"))
		return
	}
	cells := make([]string, len(r.Results.Columns))
	for i, column := range r.Results.Columns {
		cells[i] = cell(column)
	}
	fmt.Fprintln(w, strings.Join(cells, "\t"))
	for _, row := range r.Results.Rows {
		for i, value := range row {
			cells[i] = sqlCell(value)
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
}

func sqlCell(value json.RawMessage) string {
	var text string
	var blob []byte
	switch {
	case string(value) == "null":
		return "NULL"
	case json.Unmarshal(value, &text) == nil:
		return cell(text)
	case json.Unmarshal(value, &blob) == nil:
		return fmt.Sprintf("X'%x'", blob)
	}
	return string(value)
}

func (a *app) importSQL() *cobra.Command {
	return &cobra.Command{
		Use:   "import DB FILE",
		Short: "Run a file of SQL, or - for standard input, as one transaction",
		Args:  arguments(2, 2),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			file, err := a.open(args[1])
			if err != nil {
				return err
			}
			defer file.Close()
			done, err := client.Import(ctx, args[0], file)
			if err != nil {
				return err
			}
			return a.report(done, func(w io.Writer) {
				fmt.Fprintf(w, "Ran %s, which changed %s. The database is %s.\n",
					count(done.Statements, "statement"), count(done.Meta.Changes, "row"), size(done.Meta.SizeAfter))
			})
		}),
	}
}

func (a *app) exportSQL() *cobra.Command {
	var options adminapi.DumpOptions
	command := &cobra.Command{
		Use:   "export DB [FILE]",
		Short: "Write a database as SQL",
		Long: `Write a database, as it is at one moment, to a file or to standard output.
"ledge d1 import", "wrangler d1 execute --file" and sqlite3 read the result.`,
		Args: arguments(1, 2),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			return client.Export(ctx, args[0], options, func(sql io.Reader) error { return a.export(args[1:], sql) })
		}),
	}
	command.Flags().StringArrayVar(&options.Tables, "table", nil, "export only the table with this `name`; may be repeated")
	command.Flags().BoolVar(&options.NoSchema, "no-schema", false, "export only the rows")
	command.Flags().BoolVar(&options.NoData, "no-data", false, "export only the schema")
	return command
}
