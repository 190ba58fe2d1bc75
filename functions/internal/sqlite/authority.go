package sqlite

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// reservedPrefix begins the names that scripts may not use, as on Cloudflare.
const reservedPrefix = "_cf_"

var (
	errTransaction = errors.New("use storage.transaction(), storage.transactionSync() or D1's batch() instead of BEGIN TRANSACTION or SAVEPOINT")
	errAttach      = errors.New("other databases cannot be attached")
	errTemporary   = errors.New("temporary tables, indexes, views and triggers are not supported")
)

// authority decides what a script's SQL may do, while SQLite compiles it.
type authority struct {
	trusted bool // the statement in hand is ours

	// What it saw of that statement.
	refusal             error
	pragma, pragmaValue string
	alters              bool
}

func (a *authority) authorize(action sqlite3.AuthorizerActionCode, first, second, schema, _ string) sqlite3.AuthorizerReturnCode {
	if a.trusted {
		return sqlite3.AUTH_OK
	}
	if err := a.judge(action, first, second, schema); err != nil {
		a.refusal = err
		return sqlite3.AUTH_DENY
	}
	return sqlite3.AUTH_OK
}

func (a *authority) judge(action sqlite3.AuthorizerActionCode, first, second, schema string) error {
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_RECURSIVE, sqlite3.AUTH_FUNCTION, sqlite3.AUTH_ANALYZE, sqlite3.AUTH_REINDEX:
		return nil
	case sqlite3.AUTH_READ, sqlite3.AUTH_UPDATE, sqlite3.AUTH_DELETE, sqlite3.AUTH_DROP_TABLE, sqlite3.AUTH_DROP_VIEW, sqlite3.AUTH_DROP_VTABLE:
		return checkNames(first)
	case sqlite3.AUTH_INSERT, sqlite3.AUTH_CREATE_TABLE, sqlite3.AUTH_CREATE_VIEW, sqlite3.AUTH_CREATE_VTABLE:
		if schema == "temp" {
			return errTemporary
		}
		return checkNames(first)
	case sqlite3.AUTH_CREATE_INDEX, sqlite3.AUTH_DROP_INDEX, sqlite3.AUTH_CREATE_TRIGGER, sqlite3.AUTH_DROP_TRIGGER:
		return checkNames(first, second)
	case sqlite3.AUTH_ALTER_TABLE:
		a.alters = true
		return checkNames(second)
	case sqlite3.AUTH_PRAGMA:
		a.pragma, a.pragmaValue = strings.ToLower(first), second
		return checkPragma(a.pragma, second)
	case sqlite3.AUTH_TRANSACTION, sqlite3.AUTH_SAVEPOINT:
		return errTransaction
	case sqlite3.AUTH_ATTACH, sqlite3.AUTH_DETACH:
		return errAttach
	}
	return errTemporary // all the other actions are on such things
}

func checkNames(names ...string) error {
	for _, name := range names {
		if len(name) >= len(reservedPrefix) && strings.EqualFold(name[:len(reservedPrefix)], reservedPrefix) {
			return fmt.Errorf("access to %s is prohibited, as to every name that starts with %s", name, reservedPrefix)
		}
	}
	return nil
}

// checkRename looks at the end of an ALTER TABLE, since SQLite does not ask
// about the new name of a table, which would be lost under a reserved one.
func checkRename(sql string) error {
	var words []string
	for sql = skipBlank(sql); sql != ""; sql = skipBlank(sql) {
		end := strings.IndexAny(sql, " \t\r\n\f;/-\"'`[]")
		if end < 0 {
			end = len(sql)
		}
		if end > 0 {
			words = append(words, sql[:end])
		}
		sql = sql[max(end, 1):]
	}
	for i := 2; i < len(words); i++ {
		if strings.EqualFold(words[i-2], "rename") && strings.EqualFold(words[i-1], "to") {
			return checkNames(words[i])
		}
	}
	return nil
}

func checkPragma(name, value string) error {
	switch name {
	case "table_list", "table_info", "table_xinfo", "index_list", "index_info", "index_xinfo",
		"foreign_key_list", "foreign_key_check", "integrity_check", "quick_check", "optimize", "defer_foreign_keys":
		return checkNames(value)
	case "data_version", "schema_version", "page_size", "page_count", "freelist_count":
		if value != "" {
			return fmt.Errorf("PRAGMA %s cannot be set", name)
		}
		return nil
	}
	if name == "user_version" || isSetting(name) {
		return nil
	}
	return fmt.Errorf("PRAGMA %s is not allowed", name)
}

// isSetting reports whether a pragma is one that scripts may set for the connection.
func isSetting(pragma string) bool {
	switch pragma {
	case "foreign_keys", "case_sensitive_like", "ignore_check_constraints", "legacy_alter_table", "recursive_triggers", "reverse_unordered_selects":
		return true
	}
	return false
}
