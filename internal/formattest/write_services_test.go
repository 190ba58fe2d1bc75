//go:build e2e

package formattest

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/gateway"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/backup"
	"github.com/ledgestore/ledge/internal/backup/place"
	"github.com/ledgestore/ledge/internal/backup/vault"
	"github.com/ledgestore/ledge/internal/hyperdrive"
	"github.com/ledgestore/ledge/internal/pgtest"
	"github.com/ledgestore/ledge/kvstore"
)

// frontScript refuses events, so that they stay in their queue.
const frontScript = `export default { fetch: (request) => new Response(%q, { status: request.method === "GET" ? 200 : 503 }) }`

// writeServices adds to the sample "databases" through a server's APIs, and saves
// the store and its backup. Hyperdrive needs pg, to sign in to.
func writeServices(t *testing.T, dir string, pg *pgtest.Server) {
	check(t, os.CopyFS(dir, sample(t, "databases")))
	t.Run("seed", func(t *testing.T) { openStack(t, dir).seed() })
	s, ctx := serve(t, gateway.Config{DataDir: dir, AllowNet: []string{"127.0.0.1"}}), t.Context()
	done := func(_ any, err error) { t.Helper(); check(t, err) }

	done(s.admin.SetPublic(ctx, "pages", true))
	done(s.admin.AssignDomain(ctx, "www.example.test", adminapi.Destination{Bucket: "pages"}))
	done(s.admin.Deploy(ctx, "front", adminapi.Deployment{
		Bundle:  bundle(t, fmt.Sprintf(frontScript, greeting)),
		Routing: adminapi.Routing{Routes: []string{"www.example.test/api/*"}, Domains: []string{"app.example.test"}, OwnHost: new(false)},
	}))
	done(s.admin.AddRoute(ctx, adminapi.Route{Pattern: "www.example.test/api/exempt*"}))

	pool, err := hyperdrive.Parse(pg.URL() + "?sslmode=disable")
	check(t, err)
	pool.Name = "orders"
	done(s.admin.CreateHyperdrive(ctx, pool))

	source := adminapi.ImportSource{Endpoint: s.Info.Endpoint, Region: "auto", Bucket: "pages", AccessKey: accessKey, SecretKey: secretKey}
	done(s.admin.ImportOnDemand(ctx, "imported", adminapi.ImportRequest{Source: source}))
	done(s.admin.RunImport(ctx, "imported", adminapi.ImportRequest{Source: source}, func(adminapi.ImportProgress) {}))

	done(s.admin.AddEventRule(ctx, "inbox", adminapi.EventRule{ID: "arrivals", Script: "front", Events: []string{"s3:ObjectCreated:*"}, Prefix: "in/"}))
	done(s.admin.AddEventRule(ctx, "inbox", adminapi.EventRule{ID: "hook", Webhook: s.Info.Endpoint, Events: []string{"s3:ObjectCreated:*"}, Prefix: "never/"}))
	done(s.admin.EventSecret(ctx, "inbox", "hook"))
	check(t, s.bucket("inbox").Put(ctx, "in/a", []byte(eventText)))
	s.eventually("the delivery fails", func() bool {
		rules, err := s.admin.EventRules(ctx, "inbox")
		return err == nil && rules[0].LastError != ""
	})

	s.saveBackup()
	s.stop()
	saveSample(t, "services", pack(t, dir))
}

func (s *stack) seed() {
	ctx := s.t.Context()
	_, err := s.keys.EnsureRoot(ctx, accessKey, secretKey)
	check(s.t, err)
	pages, err := s.blobs.CreateBucket(ctx, "pages", access.RootUser)
	check(s.t, err)
	s.put(pages, "index.html", []byte(pageText))

	inbox, err := s.blobs.CreateBucket(ctx, "inbox", access.RootUser)
	check(s.t, err)
	s.putAsPart(inbox, "joined", 1, version{body: []byte(partText), cipher: blobstore.StoreKey})
	check(s.t, s.blobs.Configure(ctx, inbox, func(c *blobstore.BucketConfig) error {
		c.Versioning, c.Encrypt = blobstore.VersioningEnabled, true
		return nil
	}))

	var txn kvstore.Txn // a real certificate would expire, and be ordered again
	txn.Put(certificateKey, s.secrets.Seal([]byte(certificateText), certificateKey))
	check(s.t, s.meta.Commit(ctx, &txn))
}

func (s *server) saveBackup() {
	dir, ctx := s.t.TempDir(), s.t.Context()
	v, err := vault.OpenOrCreate(ctx, place.Folder(dir), passphrase)
	check(s.t, err)
	conn, err := s.admin.Backup(ctx)
	check(s.t, err)
	_, err = backup.Take(ctx, v, conn, backup.TakeOptions{})
	check(s.t, errors.Join(err, conn.Close()))
	saveSample(s.t, "backup", pack(s.t, dir))
}
