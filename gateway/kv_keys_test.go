package gateway

import (
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func TestKVHonoursAKeysLimits(t *testing.T) {
	root, ctx := startWithNotes(t), t.Context()
	root.walk(kvPath, []step{{"POST", "", `{"title":"other"}`, 200, ""}, {"PUT", "/notes/values/k", "v", 200, ""}})
	reads := []step{
		{method: "GET"}, {method: "GET", path: "/keys"}, {method: "GET", path: "/export"},
		{method: "GET", path: "/values/k"}, {method: "GET", path: "/metadata/k"}, {method: "POST", path: "/bulk/get", body: `{"keys":["k"]}`},
	}
	writes := []step{
		{method: "PUT", path: "/values/w"}, {method: "DELETE", path: "/values/w"},
		{method: "PUT", path: "/bulk", body: "[]"}, {method: "DELETE", path: "/bulk", body: "[]"},
	}
	manages := []step{{method: "PUT", body: `{"title":"taken"}`}, {method: "DELETE"}}
	notes := []string{"notes"}
	for _, tc := range []struct {
		spec                adminapi.KeySpec
		read, write, create int
	}{
		{adminapi.KeySpec{User: "app", Namespaces: notes}, 200, 200, 403},
		{adminapi.KeySpec{User: "root", Namespaces: notes}, 200, 200, 403},
		{adminapi.KeySpec{User: "app", Namespaces: notes, ReadOnly: true}, 200, 403, 403},
		{adminapi.KeySpec{User: "app", Namespaces: []string{"other"}}, 403, 403, 403},
		{adminapi.KeySpec{User: "root", Buckets: notes}, 403, 403, 403},
		{adminapi.KeySpec{User: "ann"}, 403, 403, 200},
	} {
		user := root.as(tc.spec)
		try := func(steps []step, status int) {
			for _, s := range steps {
				user.expect(user.api(s.method, notesPath+s.path, s.body), status, "")
			}
		}
		try(reads, tc.read)
		try(writes, tc.write)
		try(manages, 403)
		if listed := must(user.admin.Namespaces(ctx)); len(listed) != len(tc.spec.Namespaces) {
			t.Errorf("%+v sees %+v", tc.spec, listed)
		}
		user.expect(user.api("POST", kvPath, `{"title":"hers"}`), tc.create, "")
	}

	// A key follows its namespace's id, not the title, and reaches no bucket.
	app := root.as(adminapi.KeySpec{User: "app", Namespaces: notes})
	must(root.admin.RenameNamespace(ctx, "notes", "memos"))
	must(root.admin.RenameNamespace(ctx, "other", "notes"))
	app.walk(kvPath, []step{{"GET", "/memos/values/k", "", 200, "v"}, {"GET", "/notes/keys", "", 403, `"code":10000`}})
	app.expect(app.signed("PUT", "", "/bucket", ""), 403, "AccessDenied")

	_, err := root.admin.CreateKey(ctx, adminapi.KeySpec{User: "app", Namespaces: []string{"absent"}})
	refused(t, err, 404, "absent")
}
