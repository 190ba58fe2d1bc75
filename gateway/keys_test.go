package gateway

import (
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/adminapi"
)

// as returns the rig as the holder of a new key sees it.
func (r *rig) as(spec adminapi.KeySpec) *rig {
	key, user := must(r.admin.CreateKey(r.t.Context(), spec)), *r
	user.target.AccessKey, user.target.SecretKey = key.AccessKey, key.SecretKey
	user.admin = adminapi.NewClient(user.target)
	return &user
}

func TestAKeyWorksUntilItIsRevoked(t *testing.T) {
	root, ctx := start(t, testConfig(t)), t.Context()
	alice := root.as(adminapi.KeySpec{User: "alice"})
	alice.expect(alice.signed("PUT", "", "/hers", ""), 200, "")
	if keys := must(root.admin.Keys(ctx)); len(keys) != 2 || keys[0].User != "alice" || !keys[1].Root || keys[0].SecretKey+keys[1].SecretKey != "" {
		t.Errorf("listed %+v", keys)
	}

	_, err := root.admin.CreateKey(ctx, adminapi.KeySpec{User: "bob", AccessKey: alice.target.AccessKey, SecretKey: "long enough"})
	refused(t, err, 409, "in use")
	_, err = root.admin.CreateKey(ctx, adminapi.KeySpec{User: "bob", Expires: time.Unix(1, 0)})
	refused(t, err, 400, "past")
	_, err = root.admin.RevokeKey(ctx, root.target.AccessKey)
	refused(t, err, 409, "root key")

	must(root.admin.RevokeKey(ctx, alice.target.AccessKey))
	alice.expect(alice.signed("GET", "", "/hers", ""), 403, "InvalidAccessKeyId")
	_, err = alice.admin.Buckets(ctx)
	refused(t, err, 401, "wrong")
	_, err = root.admin.RevokeKey(ctx, alice.target.AccessKey)
	refused(t, err, 404, alice.target.AccessKey)
}

func TestAdminAPIHonoursAKeysRights(t *testing.T) {
	root, ctx := start(t, testConfig(t)), t.Context()
	alice := root.as(adminapi.KeySpec{User: "alice"})
	root.expect(root.signed("PUT", "", "/roots", ""), 200, "")
	alice.expect(alice.signed("PUT", "", "/hers", ""), 200, "")

	must(alice.admin.Server(ctx))
	must(alice.admin.SetPublic(ctx, "hers", true))
	must(alice.admin.SetSinglePage(ctx, "hers", true))
	must(alice.admin.Usage(ctx, "hers", ""))
	if lines := must(alice.admin.Usage(ctx, "", "")).Buckets; len(lines) != 1 || lines[0].Name != "hers" {
		t.Errorf("alice sees the usage of %+v", lines)
	}
	if buckets := must(alice.admin.Buckets(ctx)); len(buckets) != 1 || buckets[0].Name != "hers" {
		t.Errorf("alice sees %+v", buckets)
	}
	for _, stranger := range []adminapi.KeySpec{{User: "bob"}, {User: "alice", ReadOnly: true}, {User: "alice", Buckets: []string{"other"}}} {
		client := root.as(stranger).admin
		_, err := client.SetPublic(ctx, "hers", false)
		refused(t, err, 403, "s3:PutBucketPolicy")
		_, err = client.SetSinglePage(ctx, "hers", false)
		refused(t, err, 403, "s3:PutBucketWebsite")
	}
	for _, route := range [][2]string{
		{"GET", "/usage?bucket=roots"}, {"GET", "/keys"}, {"POST", "/keys"}, {"DELETE", "/keys/any"},
		{"GET", "/domains"}, {"PUT", "/domains/a.test"}, {"DELETE", "/domains/a.test"},
		{"PUT", "/buckets/hers/script"}, {"DELETE", "/buckets/hers/script"}, {"GET", "/scripts"}, {"PUT", "/scripts/a"}, {"DELETE", "/scripts/a"},
		{"GET", "/status"}, {"GET", "/drives"}, {"POST", "/drives"}, {"POST", "/drives/retire"}, {"POST", "/scrub"}, {"POST", "/heal"}, {"GET", "/job"},
	} {
		root.expect(root.adminRequest(route[0], adminapi.Prefix+route[1], alice.target.AccessKey+":"+alice.target.SecretKey, nil), 403, `"error"`)
	}
}
