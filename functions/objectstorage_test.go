package functions_test

import (
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/functions/internal/settings"
)

func storageFixture(t *testing.T, cpuMillis int) *fixture {
	f, flags := newFixture(t), []string{"nodejs_als"}
	code, err := bundle.Build("testdata/storage.js", functions.BuildOptions{CompatibilityFlags: flags})
	f.check(err)
	_, err = f.Publish(t.Context(), "test", functions.Draft{
		Code:       code,
		Migrations: functions.Migrations{Steps: []settings.Step{{Tag: "v1", NewSQLite: []string{"Thing"}}}},
		Settings: functions.DeployOptions{CPUMillis: cpuMillis, CompatibilityFlags: flags, Bindings: []functions.Binding{
			{Name: "THING", Kind: functions.DurableObjectBinding, Class: "Thing"},
		}},
	})
	f.check(err)
	return f
}

// The answers are those of workerd.
func TestStorageBehavesAsOnCloudflare(t *testing.T) {
	f := storageFixture(t, 0)
	for name, want := range map[string]string{
		"values":       `[5,true,[1,2],[["a",0],["b",null]],"TypeError","DataCloneError",1]`,
		"lists":        `["a,ab,b,é","ab","é,b","","TypeError","TypeError"]`,
		"syncKeys":     `[100,101,true,false,[["k101",101],["k102",102]],99]`,
		"cursors":      `[4,{"done":false,"value":{"n":1}},[2],[6,8],true,4,3,["m"],true]`,
		"bindings":     `[["real",1],["text","1"],["text","true"],["null",null],"blob",true,[2,3],"Error",9007199254740992]`,
		"transactions": `["result","Error",["before","kept"],null,null]`,
		"context":      `["kept"]`,
		"closing":      `[true,[]]`,
		"isolation":    `[null]`,
		"deleteAll":    `["Error","Error",[["after",1]],null,"TypeError","TypeError"]`,
	} {
		if got, err := f.run(get("test", "/"+name)); err != nil || got != want {
			t.Errorf("%s:\n got %s (%v)\nwant %s", name, got, err, want)
		}
	}
}

func TestARollbackReadsItsJournalFromTheServer(t *testing.T) {
	storageFixture(t, 30_000).answers(get("test", "/large"), `[3000,"ok"]`)
}

func TestSQLIsUnderTheScriptsLimits(t *testing.T) {
	for _, c := range []struct {
		name      string
		cpuMillis int
		reason    string
	}{
		{"spin", 100, "CPU time limit"},
		{"hoard", 30_000, "SQLITE_NOMEM"},
		{"loseWrites", 0, "rolled back earlier writes"},
	} {
		got, err := storageFixture(t, c.cpuMillis).run(get("test", "/"+c.name))
		if err != nil || !strings.Contains(got, c.reason) || !strings.HasSuffix(got, "left []") {
			t.Errorf("%s: got %q (%v), want %q and nothing stored", c.name, got, err, c.reason)
		}
	}
}
