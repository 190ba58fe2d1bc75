//go:build e2e

package e2e

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

func TestAWSCLICannotGetRoundAGuard(t *testing.T) {
	t.Parallel()
	withAWSCLIOn(t, ledgetest.New(t, "http"), func(t *testing.T, s *ledgetest.Server, dir string, sh func(string) string) {
		photos, other := s.NewBucket("photos"), s.NewBucket("other")
		large, small := ledgetest.Content("large", 9<<20), []byte("small") // aws-cli uses parts from 8 MiB
		for _, name := range []string{"large.png", "large.exe"} {
			must(t, os.WriteFile(filepath.Join(dir, name), large, 0o644))
		}
		must(t, other.Put("large.exe", large))
		must(t, other.Put("small.exe", small))
		for _, key := range []string{"keep/a", "b"} {
			must(t, photos.Put(key, small))
		}
		s.Run("deploy", examples+"upload-guard.js", "--bucket", "photos")

		sh(`aws s3 cp --only-show-errors large.png s3://photos/`)
		for source, operation := range map[string]string{
			"large.exe": "CompleteMultipartUpload", "s3://other/small.exe": "CopyObject", "s3://other/large.exe": "CompleteMultipartUpload",
		} {
			if said := sh(`! aws s3 cp --only-show-errors ` + source + ` s3://photos/ 2>&1`); !strings.Contains(said, operation) || !strings.Contains(said, "may be stored") {
				t.Errorf("copying %s: want the guard to refuse %s, got %q", source, operation, said)
			}
		}
		// aws-cli has no command that posts a form.
		if reply := photos.PostForm("form.exe", "application/octet-stream", small); reply.Status != http.StatusUnsupportedMediaType {
			t.Errorf("a form upload: got %+v", reply)
		}

		said := sh(`aws s3api delete-objects --bucket photos --delete 'Objects=[{Key=keep/a},{Key=b}]' --output text --query '[Deleted[].Key, Errors[].[Key, Message]]'`)
		if want := "b keep/a Nothing under keep/ may be deleted."; strings.Join(strings.Fields(said), " ") != want {
			t.Errorf("a batch delete reported %q, want %q", said, want)
		}
		photos.ExpectExactly(map[string][]byte{"keep/a": small, "large.png": large})
	})
}

// reframe puts a line before what is under longer/, and drops as much from the rest.
const reframe = `
export default {
  async fetch(request) {
    const response = await fetch(request);
    if (request.ledge.operation !== "GetObject" || !response.ok) return response;
    let first = true;
    const longer = request.ledge.key.startsWith("longer/");
    return new Response(response.body.pipeThrough(new TransformStream({
      transform(chunk, output) {
        if (first && longer) output.enqueue(new TextEncoder().encode("title\n"));
        output.enqueue(first && !longer ? chunk.subarray(6) : chunk);
        first = false;
      },
    })), response);
  },
};`

func TestAWSCLIDownloadsAnObjectWhoseLengthAScriptChanges(t *testing.T) {
	t.Parallel()
	withAWSCLIOn(t, ledgetest.New(t, "http"), func(t *testing.T, s *ledgetest.Server, dir string, sh func(string) string) {
		const lostPart = "shorter/edge" // its last 8 MiB range begins past the script's output
		b, want := s.NewBucket("files"), map[string][]byte{}
		for key, size := range map[string]int{"longer/large": 50 << 20, "longer/small": 1 << 10, "shorter/parts": 9 << 20, lostPart: 8<<20 + 3} {
			content := ledgetest.Content(key, size)
			must(t, b.Put(key, content))
			if want[key] = content[6:]; strings.HasPrefix(key, "longer/") {
				want[key] = append([]byte("title\n"), content...)
			}
		}
		must(t, s.Deploy("reframe.js", reframe, "--bucket", "files"))
		expect := func(folder string, keys ...string) {
			t.Helper()
			files := readTree(t, filepath.Join(dir, folder))
			for _, key := range keys {
				if !bytes.Equal(files[key], want[key]) || len(files) != len(keys) {
					t.Errorf("%s gave %d files, and for %s %d bytes where the script made %d", folder, len(files), key, len(files[key]), len(want[key]))
				}
			}
		}

		sh(`for key in longer/large ` + lostPart + `; do aws s3 cp --only-show-errors s3://files/$key cp/$key; done`)
		expect("cp", "longer/large", lostPart)

		// sync takes its ranges from the listing's size, but leaves the last one open.
		if said := sh(`! aws s3 sync --only-show-errors s3://files sync 2>&1`); !strings.Contains(said, "download failed: s3://files/"+lostPart) {
			t.Errorf("sync said %q", said)
		}
		expect("sync", "longer/large", "longer/small", "shorter/parts")
		if again := sh(`aws s3 sync --dryrun s3://files sync`); strings.Count(again, "download:") != len(want) {
			t.Errorf("want a second sync to fetch every file again, got:\n%s", again)
		}
	})
}
