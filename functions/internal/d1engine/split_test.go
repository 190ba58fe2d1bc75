package d1engine

import (
	"slices"
	"strings"
	"testing"
)

func TestStatementsEndWhereSQLiteEndsThem(t *testing.T) {
	for _, want := range [][]string{
		{"SELECT 1;", " SELECT 2"},
		{`SELECT ';', "a;", 'it''s;', [b;], ` + "`c;`;", "SELECT 1 -- ;\n;", "SELECT /* ; */ 1 - -1 / 2;"},
		{"create temp trigger t after insert on a begin select case when 1 then 2 end; delete from b; end;", "END;"},
		{"CREATE TABLE triggers (trigger, end);", "DROP TRIGGER t;", "SELECT 'open;"},
	} {
		text := strings.Join(want, "")
		var got []string
		for statement, rest := next(text); statement != ""; statement, rest = next(rest) {
			got = append(got, statement)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		for n := range len(want[0]) { // an import's chunk may end anywhere
			if statement, _, ended := cut(text[:n]); ended {
				t.Errorf("%q was taken for a whole statement", statement)
			}
		}
	}
}
