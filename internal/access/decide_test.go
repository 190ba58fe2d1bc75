package access

import (
	"testing"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/acl"
	"github.com/ledgestore/ledge/internal/policy"
)

func bucketOf(owner string, settings policy.Settings) *blobstore.Bucket {
	return &blobstore.Bucket{Name: "b", Owner: owner, Config: blobstore.BucketConfig{Access: settings}}
}

func TestWhatNoRuleGrantsIsDenied(t *testing.T) {
	root, ann, bob, nobody := Caller{User: RootUser, Root: true}, Caller{User: "ann"}, Caller{User: "bob"}, Caller{}
	app := Caller{User: "app", Limits: &Limits{Buckets: []string{"b"}}}
	private, roots, public := bucketOf("ann", policy.Settings{}), bucketOf(RootUser, policy.Settings{}), bucketOf("ann", policy.Settings{})
	public.Config.Public = true
	writers := bucketOf("ann", policy.Settings{Ownership: policy.ObjectWriter})
	dropbox := bucketOf("ann", policy.Settings{ACL: acl.List{{Group: acl.AuthenticatedUsers, Permission: acl.Write}}})
	bobs := &blobstore.Object{Owner: "bob"}
	for i, c := range []struct {
		caller Caller
		action Action
		bucket *blobstore.Bucket
		object *blobstore.Object
		want   bool
	}{
		{root, DeleteBucket, private, nil, true},
		{ann, PutObject, private, nil, true},
		{bob, GetObject, private, nil, false},
		{bob, GetObject, public, nil, true},
		{bob, PutObject, public, nil, false},
		{bob, CreateBucket, nil, nil, true},
		{nobody, GetObject, public, nil, true},
		{nobody, GetObjectVersion, public, nil, false},
		{nobody, ListBucket, public, nil, false},
		{nobody, CreateBucket, nil, nil, false},
		{nobody, ListAllMyBuckets, nil, nil, false},
		{nobody, PutObject, bucketOf("", policy.Settings{}), nil, false},
		{nobody, PutObject, dropbox, nil, false},
		{bob, PutObject, dropbox, nil, true},
		{bob, DeleteObjectVersion, dropbox, nil, false},
		{app, PutObject, roots, nil, true},
		{app, PutBucketObjectLockConfiguration, roots, nil, false},
		{app, BypassGovernanceRetention, roots, nil, false},
		{app, GetObject, private, nil, false},
		{ann, GetObject, private, bobs, true},
		{ann, PutObjectACL, private, bobs, false},
		{ann, GetObject, writers, bobs, false},
		{ann, DeleteObject, writers, bobs, true},
		{bob, GetObject, writers, bobs, true},
		{root, GetObject, writers, bobs, true},
	} {
		q := Question{Caller: c.caller, Action: c.action, Name: "b", Bucket: c.bucket, Object: c.object}
		if got := q.Allowed(); got != c.want {
			t.Errorf("case %d: %q may %s: %t", i, c.caller.User, c.action, got)
		}
	}
}

func TestDecidingAllocatesNothingWithoutAPolicy(t *testing.T) {
	b, o := bucketOf("ann", policy.Settings{}), &blobstore.Object{Owner: "ann"}
	allocations := testing.AllocsPerRun(10, func() {
		for _, user := range []string{"ann", "bob"} {
			if q := (Question{Caller: Caller{User: user}, Action: GetObject, Bucket: b, Object: o}); q.Allowed() != (user == "ann") {
				t.Error("wrong for", user)
			}
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
