package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// sample stores a few objects of each kind: empty, packed, streamed and multipart.
func sample(t *testing.T, b ledgetest.Bucket, prefix string) map[string][]byte {
	t.Helper()
	objects := map[string][]byte{}
	for _, size := range []int{0, 1, 4097, 100_000, 1<<20 + 1} {
		key := fmt.Sprintf("%s/%d", prefix, size)
		objects[key] = ledgetest.Content(key, size)
		must(t, b.Put(key, objects[key]))
	}
	key := prefix + "/parts"
	objects[key] = ledgetest.Content(key, 50_000)
	must(t, b.PutInParts(key, objects[key]))
	return objects
}

// The parts of the commands' JSON that tests read.
type (
	storeStatus struct {
		State    string        `json:"state"`
		CanLose  int           `json:"can_lose"`
		Degraded int           `json:"degraded_segments"`
		Drives   []listedDrive `json:"drives"`
	}
	listedDrive struct {
		Path       string `json:"path"`
		ShardBytes int64  `json:"shard_bytes"`
	}
	endedJob struct {
		Result struct {
			Repaired     int `json:"repaired"`
			Degraded     int `json:"degraded_segments"`
			LostCount    int `json:"lost_count"`
			UnknownFiles int `json:"unknown_files"`
		} `json:"result"`
	}
)

// ask runs a command that must succeed, and decodes what it prints with --json.
func ask[T any](t *testing.T, s *ledgetest.Server, args ...string) (result T) {
	t.Helper()
	must(t, json.Unmarshal([]byte(s.Run(append(args, "--json")...)), &result))
	return result
}

func expectState(t *testing.T, s *ledgetest.Server, state string, canLose int) {
	t.Helper()
	if got := ask[storeStatus](t, s, "status"); got.State != state || got.CanLose != canLose {
		t.Fatalf("want a store that is %s and can lose %d, got %+v", state, canLose, got)
	}
}

func expectMentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// refused runs a command that must fail with status 1, and returns all that it printed.
func refused(t *testing.T, s *ledgetest.Server, args ...string) string {
	t.Helper()
	output, err := s.Try(args...)
	if err == nil || !strings.Contains(err.Error(), "exit status 1") {
		t.Fatalf("%q: want exit status 1, got %v:\n%s", args, err, output)
	}
	return output + err.Error()
}

// restartWithout crashes the server, and starts it without its index and some drives.
func restartWithout(t *testing.T, s *ledgetest.Server, drives ...string) {
	t.Helper()
	s.Kill()
	remove(t, append(drives, filepath.Join(s.Data(), "index"))...)
	s.Start()
}

func TestEveryPairOfDrivesIsHealed(t *testing.T) {
	for first := 1; first <= 6; first++ {
		for second := first + 1; second <= 6; second++ {
			t.Run(fmt.Sprintf("drives %d and %d", first, second), func(t *testing.T) {
				t.Parallel()
				healPair(t, first, second)
			})
		}
	}
}

func healPair(t *testing.T, first, second int) {
	s := ledgetest.New(t, "http")
	b := s.NewBucket("files")
	objects := sample(t, b, "before")

	restartWithout(t, s, s.Drive(first), s.Drive(second))
	b.ExpectExactly(objects)
	maps.Copy(objects, sample(t, b, "degraded"))
	expectState(t, s, "degraded", 0)

	s.Run("heal", "--replace", s.Drive(first), "--replace", s.Drive(second))
	expectState(t, s, "healthy", 2)

	var others []string
	for n := second; len(others) < 2; n++ {
		if other := n%6 + 1; other != first {
			others = append(others, s.Drive(other))
		}
	}
	restartWithout(t, s, others...)
	b.ExpectExactly(objects)
}

func TestLosingTheDataFolderLosesNothing(t *testing.T) {
	t.Parallel()
	disks := t.TempDir()
	s := ledgetest.New(t, "http", func(s *ledgetest.Server) {
		for n := range 6 {
			s.AddFlags("--drive", filepath.Join(disks, strconv.Itoa(n)))
		}
	})
	b := s.NewBucket("files")
	objects := sample(t, b, "before")
	s.Run("bucket", "public", "files")
	must(t, s.Deploy("greeter.ts", greeter))
	key := ask[map[string]string](t, s, "env")["AWS_SECRET_ACCESS_KEY"]

	restartWithout(t, s, s.Data())
	b.ExpectExactly(objects)
	s.Expect(s.At("localhost", "/files/before/1"), http.StatusOK, string(objects["before/1"]))
	s.Expect(s.At("greeter.fn.localhost", "/"), http.StatusOK, "world")
	if key == "" || ask[map[string]string](t, s, "env")["AWS_SECRET_ACCESS_KEY"] != key {
		t.Error("the root key has changed")
	}
	expectState(t, s, "healthy", 2)
}

func TestScrubRepairsFlippedBytes(t *testing.T) {
	t.Parallel()
	s := ledgetest.New(t, "http")
	b := s.NewBucket("files")
	objects := sample(t, b, "before")
	s.Stop()
	rot(t, s.Drive(1), shardHeadBytes)
	rot(t, s.Drive(6), 0)
	s.Start()

	if got := ask[endedJob](t, s, "scrub").Result; got.Repaired == 0 || got.LostCount+got.Degraded != 0 {
		t.Errorf("the first scrub: %+v", got)
	}
	expectMentions(t, s.Run("scrub"), "repaired 0 files", "Nothing is lost")
	expectMentions(t, s.Run("status"), "nothing lost")
	restartWithout(t, s, s.Drive(2), s.Drive(3))
	b.ExpectExactly(objects)
	expectMentions(t, s.Run("scrub"), "2 drives offline", "heal --replace "+s.Drive(2)+" --replace "+s.Drive(3))
}

func TestLossBeyondParityIsListed(t *testing.T) {
	t.Parallel()
	const key = "two\nlines \x1b[2J"
	s := ledgetest.New(t, "http")
	b := s.NewBucket("files")
	must(t, b.Put(key, ledgetest.Content(key, 2<<20)))
	s.Run("bucket", "public", "files")
	s.Stop()
	for n := 1; n <= 3; n++ {
		rot(t, s.Drive(n), shardHeadBytes)
	}
	s.Start()
	sound := sample(t, b, "after")

	for _, command := range []string{"scrub", "heal"} {
		expectMentions(t, refused(t, s, command), strconv.Quote("files/"+key), "1 object beyond repair")
	}
	expectMentions(t, refused(t, s, "scrub", "--json"), `"lost_count": 1`)
	expectMentions(t, s.Run("status"), "damaged")
	s.Expect(s.At("files.web.localhost", "/two%0Alines%20%1B%5B2J"), http.StatusInternalServerError, "")
	expectMentions(t, refused(t, s, "drive", "retire", s.Drive(6)), "leave it in place", "beyond repair")

	must(t, b.Delete(key))
	s.Run("scrub")
	expectState(t, s, "healthy", 2)
	b.ExpectExactly(sound)
}

func TestThreeMissingDrivesAreRefusedByName(t *testing.T) {
	t.Parallel()
	s := ledgetest.New(t, "http")
	s.Stop()
	gone := []string{s.Drive(1), s.Drive(3), s.Drive(6)}
	remove(t, gone...)
	expectMentions(t, refused(t, s, "serve", "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"), gone...)
}
