package formattest

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"log/slog"
	"testing"

	"github.com/ledgestore/ledge/blobstore/outbox"
	"github.com/ledgestore/ledge/gateway"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/backup"
	"github.com/ledgestore/ledge/internal/backup/place"
	"github.com/ledgestore/ledge/internal/backup/vault"
	"github.com/ledgestore/ledge/internal/formattest/internal/readertest"
)

const (
	passphrase      = "an example passphrase"
	pageText        = "a page of the site"
	partText        = "an encrypted part"
	eventText       = "an object with an event"
	certificateKey  = "Tcertificates/authority.test/www.example.test/www.example.test.crt"
	certificateText = "a certificate"
)

func TestFormatOfServices(t *testing.T) {
	t.Parallel()
	files := without(sample(t, "services"), "drives/1/", "drives/2/")
	wantServicesIn(t, extract(t, files), recoverStore(t, files))
}

func TestTheSampleBackupRestores(t *testing.T) {
	t.Parallel()
	v, err := vault.Open(t.Context(), place.Folder(extract(t, sample(t, "backup"))), passphrase)
	check(t, err)
	dir := t.TempDir()
	_, err = backup.Restore(t.Context(), v, backup.RestoreOptions{DataDir: dir, Parity: 2, Log: slog.New(slog.DiscardHandler)})
	check(t, err)
	wantServicesIn(t, dir, recoverStore(t, unpack(t, pack(t, dir))))
}

func wantServicesIn(t *testing.T, dir string, recovered *readertest.Store) {
	signingKey := wantServicesRecovered(t, recovered)
	t.Run("at rest", func(t *testing.T) { openStack(t, dir).wantServicesAtRest(recovered) })
	serve(t, gateway.Config{DataDir: dir}).wantServing(signingKey)
}

// wantServicesRecovered returns the key that signs the webhook's events.
func wantServicesRecovered(t *testing.T, s *readertest.Store) []byte {
	unseal := func(sealed []byte, additional string) []byte {
		plain, err := s.Unseal(sealed, additional)
		check(t, err)
		return plain
	}
	same(t, "the certificate", string(unseal(s.Pairs[certificateKey].Value, certificateKey)), certificateText)

	pool := "Hc" + string(s.Pairs["Hnorders"].Value)
	same(t, "Hyperdrive's password", string(unseal(decoded[struct{ Sealed []byte }](t, s.Pairs[pool].Value).Sealed, pool)), "pgtest-p4ssword")

	imported := decoded[struct {
		ID     uint64
		Config struct {
			Import struct {
				ID       uint64
				OnDemand []byte `json:"on_demand"`
			}
		}
	}](t, s.Pairs["bimported"].Value)
	source := decoded[map[string]any](t, unseal(imported.Config.Import.OnDemand, fmt.Sprint("import source ", imported.ID)))
	same(t, "the import's source", fmt.Sprint(source["bucket"], source["secret_key"]), "pages"+secretKey)
	same(t, "its trace", string(s.Pairs["I"+words(imported.Config.Import.ID)+"index.html"].Value), etag(pageText))

	inbox, err := s.BucketID("inbox")
	check(t, err)
	event, err := s.Event(s.Keys("Eq" + inbox + "arrivals\x00")[0])
	check(t, err)
	same(t, "the event", []any{event.Bucket, event.Key, event.ETag, event.Size}, []any{"inbox", "in/a", etag(eventText), uint64(len(eventText))})
	mac := hmac.New(sha256.New, unseal(s.Pairs["Ek"].Value, "Ek"))
	fmt.Fprintf(mac, "%d/hook", binary.BigEndian.Uint64([]byte(inbox)))
	return mac.Sum(nil)
}

func etag(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) }

// wantServicesAtRest reads what a server would act on, or does not show.
func (s *stack) wantServicesAtRest(recovered *readertest.Store) {
	t, ctx := s.t, s.t.Context()
	certificate, err := s.secrets.Unseal(recovered.Pairs[certificateKey].Value, certificateKey)
	check(t, err)
	same(t, "the certificate", string(certificate), certificateText)

	imported, err := s.blobs.Bucket(ctx, "imported")
	check(t, err)
	standing, err := s.blobs.Standing(ctx, imported, "index.html")
	check(t, err)
	same(t, "what the object is a copy of", standing.ETag, etag(pageText))

	inbox, err := s.blobs.Bucket(ctx, "inbox")
	check(t, err)
	box, queue := outbox.New(s.meta), outbox.Queue{Bucket: inbox.ID, Rule: "arrivals"}
	events, err := box.Head(ctx, queue, nil, 1)
	check(t, err)
	want, err := recovered.Event(recovered.Keys("Eq")[0])
	check(t, err)
	e := events[0]
	same(t, "the event", readertest.Event{
		Millis: uint64(e.Time.UnixMilli()), Size: uint64(e.Size), Depth: uint64(e.Depth), Attempts: uint64(e.Attempts),
		Kind: string(e.Kind), Target: string(e.Target), Bucket: e.Bucket, Owner: e.Owner, Key: e.Key, Version: e.Version,
		ETag: e.ETag, Principal: e.Principal, Client: e.Client, RequestID: e.RequestID,
	}, want)
	backlog, err := box.Count(ctx, queue)
	check(t, err)
	failure, err := box.LastFailure(ctx, queue)
	check(t, err)
	same(t, "the backlog, and that its failure is known", []any{backlog, failure.Message != "", failure.Time.IsZero()}, []any{int64(1), true, false})
	same(t, "the backups that it descends from", s.count("B"), 1)
}

func (s *server) wantServing(signingKey []byte) {
	t, ctx := s.t, s.t.Context()
	s.wantObject("inbox", "in/a", eventText)
	s.wantObject("imported", "index.html", pageText)
	s.wantObject("inbox", "joined", partText)
	for address, want := range map[[2]string]string{
		{"keeper.fn.localhost", "/"}:            keeperAnswer,
		{"front.fn.localhost", "/"}:             "404 Not Found",
		{"app.example.test", "/"}:               greeting,
		{"www.example.test", "/api/a"}:          greeting,
		{"www.example.test", "/api/exempt.txt"}: "404 Not Found",
		{"www.example.test", "/index.html"}:     pageText,
	} {
		same(t, address[0]+address[1], s.visit(address[0], address[1]), want)
	}

	secret, err := s.admin.EventSecret(ctx, "inbox", "hook")
	check(t, err)
	same(t, "the rule's secret", secret.Secret, "whsec_"+base64.StdEncoding.EncodeToString(signingKey))

	imports, err := s.admin.Imports(ctx)
	check(t, err)
	same(t, "the import", imports[0].Bucket+" from "+imports[0].OnDemand.Bucket, "imported from pages")

	pool, err := s.admin.Hyperdrive(ctx, "orders")
	check(t, err)
	same(t, "Hyperdrive's origin", pool.Origin.User+"@"+pool.Origin.Host+"/"+pool.Origin.Database, "postgres@127.0.0.1/postgres")

	log, err := s.admin.Audit(ctx, adminapi.AuditQuery{Match: "www.example.test"})
	check(t, err)
	first := log.Entries[len(log.Entries)-1]
	same(t, "the audited change", []any{first.User, first.AccessKey, first.Outcome, first.Status / 100}, []any{"root", accessKey, "done", 2})
}
