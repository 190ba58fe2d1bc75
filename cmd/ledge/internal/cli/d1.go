package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) d1() *cobra.Command {
	d1 := group("d1", "Manage D1 databases and run SQL",
		&cobra.Command{
			Use:   "create DB",
			Short: "Create a database with this name, and print its id",
			Args:  arguments(1, 1),
			RunE:  a.calling(a.createDatabase),
		},
		&cobra.Command{
			Use:     "list",
			Aliases: []string{"ls"},
			Short:   "List the databases",
			Args:    arguments(0, 0),
			RunE:    a.calling(a.listDatabases),
		},
		&cobra.Command{
			Use:   "info DB",
			Short: "Show a database's id and size",
			Args:  arguments(1, 1),
			RunE:  a.calling(a.describeDatabase),
		},
		a.deleteDatabase(), a.executeSQL(), a.importSQL(), a.exportSQL(),
	)
	d1.Long = "Manage D1 databases and run SQL. DB is a database's name or id."
	d1.Example = `  ledge d1 create shop
  ledge d1 import shop schema.sql
  ledge d1 execute shop 'SELECT * FROM orders WHERE customer = ?' --param alice`
	return d1
}

func (a *app) createDatabase(ctx context.Context, client *adminapi.Client, args []string) error {
	db, err := client.CreateDatabase(ctx, args[0])
	if err != nil {
		return err
	}
	return a.report(db, func(w io.Writer) { fmt.Fprintf(w, "Created the database %s with the id %s\n", db.Name, db.ID) })
}

func (a *app) listDatabases(ctx context.Context, client *adminapi.Client, _ []string) error {
	all, err := client.Databases(ctx)
	if err != nil {
		return err
	}
	return a.report(all, func(w io.Writer) {
		fmt.Fprintln(w, "NAME\tID\tOWNER\tCREATED")
		for _, db := range all {
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", db.Name, db.ID, db.Owner, db.Created.Format(time.RFC3339))
		}
	})
}

func (a *app) describeDatabase(ctx context.Context, client *adminapi.Client, args []string) error {
	db, err := client.Database(ctx, args[0])
	if err != nil {
		return err
	}
	return a.report(db, func(w io.Writer) {
		fmt.Fprintf(w, "Name\t%s\nId\t%s\nOwner\t%s\nCreated\t%s\n", db.Name, db.ID, db.Owner, db.Created.Format(time.RFC3339))
		fmt.Fprintf(w, "Tables\t%d\nSize\t%s\n", db.Tables, size(db.Bytes))
	})
}

func (a *app) deleteDatabase() *cobra.Command {
	var force bool
	command := &cobra.Command{
		Use:     "delete DB",
		Aliases: []string{"drop"},
		Short:   "Delete a database",
		Args:    arguments(1, 1),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			if !force {
				db, err := client.Database(ctx, args[0])
				if err != nil {
					return err
				}
				if db.Tables > 0 {
					return fmt.Errorf("the database %s has %s: add --force to delete it all the same", db.Name, count(db.Tables, "table"))
				}
			}
			db, err := client.DeleteDatabase(ctx, args[0])
			if err != nil {
				return err
			}
			return a.report(db, func(w io.Writer) { fmt.Fprintf(w, "Deleted the database %s.\n", db.Name) })
		}),
	}
	command.Flags().BoolVar(&force, "force", false, "delete it even if it has tables")
	return command
}
