package wrangler

import (
	"cmp"

	"github.com/ledgestore/ledge/functions/internal/settings"
)

// readState reads the Durable Objects and databases.
func (p *Project) readState(config table) {
	bind := func(b settings.Binding) { p.Settings.Bindings = append(p.Settings.Bindings, b) }
	objects := config.table("durable_objects")
	for _, t := range objects.tables("bindings") {
		bind(settings.Binding{Name: t.required("name"), Kind: settings.DurableObject, Class: t.required("class_name"), Script: t.text("script_name")})
		t.finish()
	}
	objects.finish()

	p.DatabaseNames, p.Hyperdrives = map[string]string{}, map[string]string{}
	for _, t := range config.tables("d1_databases") {
		name := t.required("binding")
		title := cmp.Or(t.text("database_name"), implied(p.Name, name))
		id := cmp.Or(t.text("database_id"), title)
		p.DatabaseNames[id] = title
		bind(settings.Binding{Name: name, Kind: settings.D1, ID: id})
		t.finish("preview_database_id", "migrations_dir", "migrations_table", "migrations_pattern", "remote", "experimental_remote")
	}
	for _, t := range config.tables("hyperdrive") {
		b := settings.Binding{Name: t.required("binding"), Kind: settings.Hyperdrive, ID: t.required("id")}
		if text := t.text("localConnectionString"); text != "" {
			p.Hyperdrives[b.ID] = text
		}
		bind(b)
		t.finish()
	}
	p.readMigrations(config)
}

func (p *Project) readMigrations(config table) {
	const names = "a list of class names"
	for _, t := range config.tables("migrations") {
		p.Migrations.Steps = append(p.Migrations.Steps, settings.Step{
			Tag:       t.required("tag"),
			New:       take[[]string](t, "new_classes", names),
			NewSQLite: take[[]string](t, "new_sqlite_classes", names),
			Renamed:   take[[]settings.Rename](t, "renamed_classes", `a list of objects with "from" and "to"`),
			Deleted:   take[[]string](t, "deleted_classes", names),
		})
		t.finish()
	}
	p.Migrations.Exports = take[map[string]settings.Export](config, "exports", "an object with an object for each export")
}
