package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

const (
	withPassphrase = "export LEDGE_BACKUP_PASSPHRASE='a long phrase'\n"
	readerKey      = "READERACCESSKEY00001"
	readerSecret   = "the-secret-of-the-reader-0123456789"
	archivedBytes  = ledgetest.PartBytes + 1000
)

// ledgeLine returns a command for Shell, with the passphrase set.
func ledgeLine(format string, args ...any) string {
	return withPassphrase + ledgetest.Binary() + " " + fmt.Sprintf(format, args...)
}

// furnish gives a store some of everything that does not change under load.
func furnish(t *testing.T, s *ledgetest.Server) {
	archive := s.NewBucket("archive")
	_, err := s.S3.PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{
		Bucket: archive.Name, VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
	})
	must(t, err)
	must(t, archive.PutInParts("parts", ledgetest.Content("parts", archivedBytes)))
	_, err = s.S3.PutObject(t.Context(), &s3.PutObjectInput{
		Bucket: archive.Name, Key: aws.String("withdrawn"), Body: strings.NewReader("an old version"), ServerSideEncryption: types.ServerSideEncryptionAes256,
	})
	must(t, err)
	must(t, archive.Delete("withdrawn"))
	must(t, archive.Put("notice", []byte("for anyone to read")))
	s.Run("bucket", "public", "archive")
	s.Run("key", "create", "root", "--access-key", readerKey, "--secret-key", readerSecret, "--bucket", "archive", "--read-only")

	s.NewBucket(chainsBucket)
	s.Run("kv", "create", "steps")
	s.Run("deploy", chainsProject)
	s.Shell(".", fmt.Sprintf("printf '%s' | %s script secret put chains TOKEN", chainsToken, ledgetest.Binary()))
}

func expectFurnished(t *testing.T, s *ledgetest.Server) {
	archive := s.Bucket("archive")
	archive.ExpectExactly(map[string][]byte{"parts": ledgetest.Content("parts", archivedBytes), "notice": []byte("for anyone to read")})
	s.Expect(s.At("localhost", "/archive/notice"), http.StatusOK, "for anyone to read")

	asReader := func(o *s3.Options) {
		o.Credentials = credentials.NewStaticCredentialsProvider(readerKey, readerSecret, "")
	}
	history, err := s.S3.ListObjectVersions(t.Context(), &s3.ListObjectVersionsInput{Bucket: archive.Name, Prefix: aws.String("withdrawn")}, asReader)
	if must(t, err); len(history.Versions) != 1 || len(history.DeleteMarkers) != 1 {
		t.Fatalf("%d versions and %d delete markers, want one of each", len(history.Versions), len(history.DeleteMarkers))
	}
	old, err := s.S3.GetObject(t.Context(), &s3.GetObjectInput{Bucket: archive.Name, Key: history.Versions[0].Key, VersionId: history.Versions[0].VersionId})
	must(t, err)
	defer old.Body.Close()
	if text, err := io.ReadAll(old.Body); string(text) != "an old version" {
		t.Errorf("the encrypted version reads %q, %v", text, err)
	}
	if _, err := s.S3.DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: archive.Name, Key: aws.String("notice")}, asReader); err == nil {
		t.Error("the read-only key deleted an object")
	}
}

func TestABackupUnderLoadRestoresOnOtherDrives(t *testing.T) {
	t.Parallel()
	s, dest, disks := ledgetest.New(t, "https"), t.TempDir(), t.TempDir()
	furnish(t, s)
	chains := []*chain{{name: "first"}, {name: "second"}, {name: "third"}}
	var first, second struct{ ID, Parent string }
	must(t, json.Unmarshal([]byte(s.Shell(".", ledgeLine("backup %s --json", dest))), &first))
	before := whileWriting(t, s, chains, func() {
		must(t, json.Unmarshal([]byte(s.Shell(".", ledgeLine("backup %s --json", dest))), &second))
	})
	if second.Parent != first.ID {
		t.Errorf("the second backup built on %q, want %q", second.Parent, first.ID)
	}
	s.Stop()

	for name, content := range readTree(t, dest) {
		for _, secret := range []string{readerKey, readerSecret, chainsToken, "for anyone to read", "archive", "material"} {
			if bytes.Contains(content, []byte(secret)) {
				t.Errorf("%s shows %q", name, secret)
			}
		}
	}

	config := filepath.Join(disks, "ledge.toml")
	must(t, os.WriteFile(config, []byte("drive = ['a', 'b', 'c']\nlog-level = 'info'\n"), 0o600))
	restored := ledgetest.New(t, "http", func(s *ledgetest.Server) {
		s.Shell(".", ledgeLine("restore %s --config %s", dest, config))
		remove(t, filepath.Join(disks, "b")) // what is restored has its parity
	})
	expectFurnished(t, restored)
	restored.Run("drive", "add", filepath.Join(disks, "d"))
	for i, c := range chains {
		c.audit(t, restored, before[i])
	}
}

func TestABackupInABucket(t *testing.T) {
	t.Parallel()
	s, offsite := ledgetest.New(t, "http"), ledgetest.New(t, "http")
	offsite.NewBucket("backups")
	key, err := offsite.S3.Options().Credentials.Retrieve(t.Context())
	must(t, err)
	env := fmt.Sprintf("export LEDGE_BACKUP_ACCESS_KEY=%s LEDGE_BACKUP_SECRET_KEY='%s'\n", key.AccessKeyID, key.SecretAccessKey)
	offsiteLine := func(command string) string {
		return env + ledgeLine("%s s3://backups/nightly --endpoint %s", command, offsite.URL)
	}

	objects := map[string][]byte{"kept": ledgetest.Content("kept", 2<<20)}
	photos := s.NewBucket("photos")
	must(t, photos.Put("kept", objects["kept"]))
	s.Shell(".", offsiteLine("backup"))
	objects["added"] = []byte("since then")
	must(t, photos.Put("added", objects["added"]))
	var second struct {
		Written int `json:"written_bytes"`
	}
	if must(t, json.Unmarshal([]byte(s.Shell(".", offsiteLine("backup --json"))), &second)); second.Written > 100_000 {
		t.Errorf("ten more bytes added %d to the bucket", second.Written)
	}
	s.Shell(".", offsiteLine("backup prune --keep 1"))
	if verdict := s.Shell(".", offsiteLine("backup verify")); strings.Count(verdict, "sound") != 1 {
		t.Errorf("after a prune, verify says:\n%s", verdict)
	}

	for script, want := range map[string]string{
		offsiteLine("restore"): "in use by another ledge",
		offsiteLine("backup list --passphrase-file " + exampleScript):   "the passphrase is wrong",
		env + ledgeLine("backup s3://photos/self --endpoint %s", s.URL): "would hold its own backup",
	} {
		if got := s.Shell(".", script+" 2>&1 || true"); !strings.Contains(got, want) {
			t.Errorf("got %q, want a refusal with %q", got, want)
		}
	}

	restored := ledgetest.New(t, "http", func(s *ledgetest.Server) { s.Shell(".", offsiteLine("restore --drive "+t.TempDir())) })
	restored.Bucket("photos").ExpectExactly(objects)
}
