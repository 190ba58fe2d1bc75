package formattest

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/d1"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/expiry"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	tickerSettings = `{"bindings": [{"name": "DB", "type": "d1", "id": "chores"}]}`
	tickerScript   = `export default { scheduled: (event, env) => env.DB.exec("INSERT INTO ticks VALUES (1)") }`
	uploadedSQL    = "CREATE TABLE uploaded (text);"

	// otherConfig has the settings that config.json lacks, but for an import.
	otherConfig = `{"versioning": "Enabled", "lock": {"mode": "COMPLIANCE", "years": 2},
		"lifecycle": {"rules": [{"id": "old", "days": 7}]},
		"notify": [{"id": "pictures", "target": "arn:ledge:script:::ticker", "events": ["s3:ObjectCreated:*"],
			"prefix": "in/", "suffix": ".png", "element": "Topic"}]}`
)

func TestFormatOfUpkeep(t *testing.T) {
	if updating() {
		saveSample(t, "upkeep", writeUpkeep(t))
	}
	t.Parallel()
	whole := sample(t, "upkeep")
	cut := crashes(t, whole)
	t.Run(inDeploy, func(t *testing.T) { wantDeployAbandoned(t, cut[inDeploy]) })
	t.Run(beforeCommit, func(t *testing.T) { wantTransaction(t, cut[beforeCommit], "old") })
	t.Run(afterCommit, func(t *testing.T) { wantTransaction(t, cut[afterCommit], "new") })
	t.Run("at the end", func(t *testing.T) { wantUpkeep(t, whole) })
}

// writeUpkeep leaves a minute's triggers and a day's lifecycle pass done, and a
// deleted database, an upload of SQL and unused assets still to be freed.
func writeUpkeep(t *testing.T) []byte {
	dir, ctx := t.TempDir(), t.Context()
	s := openStack(t, dir)
	for _, name := range []string{"chores", "gone"} {
		_, err := s.scripts.Databases().Ensure(ctx, name, name)
		check(t, err)
		s.query(name, "CREATE TABLE ticks (n)")
	}
	_, err := s.scripts.Deploy(ctx, "ticker", bundle(t, tickerScript), decoded[functions.DeployOptions](t, []byte(tickerSettings)))
	check(t, errors.Join(err, s.scripts.SetCrons(ctx, "ticker", []string{"* * * * *"})))
	s.writeLargeTransaction()

	b, err := s.blobs.CreateBucket(ctx, "other", access.RootUser)
	check(t, err)
	check(t, s.blobs.Configure(ctx, b, func(c *blobstore.BucketConfig) error {
		*c = decoded[blobstore.BucketConfig](t, []byte(otherConfig))
		return nil
	}))
	s.keepUp()

	_, err = s.scripts.BeginAssets(ctx, "ticker", functions.AssetManifest{"/unused": {Hash: strings.Repeat("b", 32), Size: 1}})
	check(t, errors.Join(err, s.session("gone").Delete(ctx)))
	name, err := s.session("chores").BeginUpload(ctx)
	check(t, errors.Join(err, s.scripts.Databases().Upload(ctx, name, strings.NewReader(uploadedSQL), int64(len(uploadedSQL)))))
	return pack(t, dir)
}

// keepUp does what is due a minute after the clock.
func (s *stack) keepUp() {
	s.ahead.Store(int64(time.Minute))
	check(s.t, s.scripts.Maintain(s.t.Context()))
	check(s.t, expiry.New(s.blobs, s.meta, slog.New(slog.DiscardHandler)).Sweep(s.t.Context()))
}

func wantUpkeep(t *testing.T, files fstest.MapFS) {
	ctx, recovered, s := t.Context(), recoverStore(t, files), openStack(t, extract(t, files))
	b, err := s.blobs.Bucket(ctx, "other")
	check(t, err)
	same(t, "the bucket's configuration", b.Config, decoded[blobstore.BucketConfig](t, []byte(otherConfig)))

	source, _, err := s.scripts.Source(ctx, "ticker")
	check(t, err)
	same(t, "the script's source", source.Modules[0].Name+": "+string(source.Modules[0].Content), "script.js: "+tickerScript)

	passKey, gone := "L"+words(b.ID), strings.TrimPrefix(recovered.Keys("Pq")[0], "Pq")
	same(t, "the latest minute", strings.HasPrefix(string(recovered.Pairs["GT"].Value), `{"minute":"2026-03-04T05:07:00Z","token":"`), true)
	same(t, "the deleted database has pages", s.count("Pp"+gone) > 0, true)
	s.keepUp()
	same(t, "how often the minute's trigger has run", s.query("chores", "SELECT count(*) FROM ticks"), "1")
	pass, err := s.meta.Get(ctx, passKey)
	check(t, err)
	same(t, "the finished pass is left alone", uint64(pass.Revision), recovered.Pairs[passKey].Revision)
	same(t, "what is left of the database", []int{s.count("Pp" + gone), s.count("Pq"), s.count("Pd")}, []int{0, 0, 1})

	session := s.session("chores")
	transfer, err := session.Import(ctx, strings.TrimPrefix(recovered.Keys("Qf")[0], "Qf"))
	check(t, err)
	_, err = session.Await(ctx, transfer)
	check(t, err)
	same(t, "the uploaded table", s.query("chores", "SELECT count(*) FROM uploaded"), "0")

	same(t, "the unused assets", s.count("Am"), 1)
	check(t, s.scripts.SetCrons(ctx, "ticker", nil))
	s.ahead.Store(int64(7 * 24 * time.Hour))
	check(t, s.scripts.Maintain(ctx))
	same(t, "what is left of them after a week", s.count("A"), 0)
}

func (s *stack) session(database string) *d1.Session {
	session, err := s.scripts.Databases().Open(s.t.Context(), access.Caller{User: access.RootUser, Root: true}, database)
	check(s.t, err)
	return session
}

// query returns the rows of a statement, with no brackets round them.
func (s *stack) query(database, sql string) string {
	answer, err := s.session(database).Query(s.t.Context(), []d1.Statement{{SQL: sql}}, true)
	check(s.t, err)
	return string(bytes.Trim(decoded[[]struct {
		Results struct{ Rows json.RawMessage }
	}](s.t, answer)[0].Results.Rows, "[]"))
}

func (s *stack) count(prefix string) (keys int) {
	check(s.t, s.meta.Each(s.t.Context(), prefix, func(kvstore.Entry) error {
		keys++
		return nil
	}))
	return keys
}
