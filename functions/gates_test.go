package functions_test

import (
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/internal/pages"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
)

func deployThings(t *testing.T, cpuMillis int) *fixture {
	t.Helper()
	f := newFixture(t)
	code, err := functions.Build("testdata/gates.js")
	f.check(err)
	_, err = f.Publish(t.Context(), "test", functions.Draft{
		Code:       code,
		Migrations: functions.Migrations{Steps: []settings.Step{{Tag: "v1", NewSQLite: []string{"Thing", "Bare"}}}},
		Settings: functions.DeployOptions{CPUMillis: cpuMillis, Bindings: []functions.Binding{
			{Name: "THING", Kind: functions.DurableObjectBinding, Class: "Thing"},
			{Name: "BARE", Kind: functions.DurableObjectBinding, Class: "Bare"},
		}},
	})
	f.check(err)
	return f
}

// answersAsThing runs cases of testdata/gates.js, given as name and result in turn.
func answersAsThing(t *testing.T, cpuMillis int, cases ...string) {
	t.Helper()
	f := deployThings(t, cpuMillis)
	for i := 0; i < len(cases); i += 2 {
		got, err := f.run(get("test", "/"+cases[i]))
		if err != nil || got != cases[i+1] {
			t.Errorf("%s:\n got %s (%v)\nwant %s", cases[i], got, err, cases[i+1])
		}
	}
}

func TestAnObjectsEventsWaitAtItsInputGate(t *testing.T) {
	answersAsThing(t, 0,
		"loading", `[["loaded","a"],["loaded","a","b"]]`,
		"section", `[["inner","outer","value"],["end","reply","timer"]]`,
		"increments", `true`,
		"meeting", `300`,
		"foreign", `"TypeError: cannot perform I/O on behalf of a different Durable Object"`)
}

func TestAnObjectSurvivesItsHandlersErrorsButNotItsOwn(t *testing.T) {
	answersAsThing(t, 0,
		"throws", `["CustomError: mine name remote",[0,["kept"]]]`,
		"noHandler", `"TypeError: the Durable Object has no fetch() handler remote"`,
		"stillborn", `"RangeError: no remote durableObjectReset"`,
		"failSection", `["SyntaxError: bad state remote durableObjectReset",[0,[]]]`)
}

func TestNothingLeavesAnObjectWhoseWritesAreLost(t *testing.T) {
	answersAsThing(t, 300, "doom", `["Error: enough remote durableObjectReset",[0,[]],true,[1,[]],[0,[]]]`)
}

func TestNothingLeavesAnObjectWhoseCommitIsRefused(t *testing.T) {
	f := deployThings(t, 0)
	script, err := f.Get(t.Context(), "test")
	f.check(err)
	fence := func(*web.Request) *web.Response {
		var txn kvstore.Txn
		for _, namespace := range script.Namespaces {
			pages.Drop(&txn, namespace.ID)
		}
		f.equal(f.stack.Meta.Commit(t.Context(), &txn), nil)
		return &web.Response{Status: 204}
	}
	f.answers(attached(get("test", "/fenced"), fence), `["failed",["asked","asked"]]`)
}

func TestCoalescedCommitsLeaveTheLastTransactionsDatabase(t *testing.T) {
	answersAsThing(t, 30_000, "churn", `[[1500,12000000],{"integrity_check":"ok"}]`)
}

func TestObjectIDsBelongToOneNamespace(t *testing.T) {
	const foreign = `"TypeError: Invalid Durable Object ID: it is not valid ",`
	answersAsThing(t, 0,
		"ids", `[true,null,false,"ids",false]`,
		"idsAsJSON", `[{"name":"idsAsJSON"},{"name":"a"},{}]`,
		"badIds", `["TypeError: Invalid Durable Object ID: it must be 64 he",`+foreign+foreign+
			`"TypeError: a DurableObjectId was expected: make one wi","Error: jurisdictions are not supported: a Durable Obje"]`)
}
