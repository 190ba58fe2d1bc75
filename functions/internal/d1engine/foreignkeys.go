package d1engine

import "fmt"

// followKeys obeys a PRAGMA foreign_keys until the call ends. Ignored, as it is in
// any transaction, it would let a migration that rebuilds a table cascade to its children.
func (t *tally) followKeys(statement string) error {
	name, value := pragma(statement)
	if value == "" {
		return nil
	}
	switch on := isOn(value); name {
	case "foreign_keys":
		t.unchecked = t.unchecked || !on
		return t.db.EnforceForeignKeys(on)
	case "defer_foreign_keys": // turned off, it forgets the violations so far
		t.unchecked = t.unchecked || !on
	}
	return nil
}

// checkKeys ends a call, and refuses one that broke a foreign key unseen.
func (t *tally) checkKeys() error {
	if !t.unchecked {
		return nil
	}
	rows, err := t.db.Query("PRAGMA foreign_key_check")
	if err != nil {
		return err
	}
	defer rows.Close()
	return eachRow(rows, func(row []any) error {
		return fmt.Errorf("FOREIGN KEY constraint failed: a row of %.80v has no parent in %.80v", row[0], row[2])
	})
}
