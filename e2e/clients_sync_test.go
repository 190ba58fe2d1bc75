//go:build e2e

package e2e

import (
	"net/http"
	"strings"
	"testing"
)

// rclone brings its own HTTP client, with which its SDK refuses AWS_CA_BUNDLE.
const rcloneSetup = `unset AWS_CA_BUNDLE
export RCLONE_CONFIG=/dev/null RCLONE_RETRIES=1 RCLONE_LOW_LEVEL_RETRIES=1 RCLONE_S3_UPLOAD_CUTOFF=5M RCLONE_S3_COPY_CUTOFF=5M
export RCLONE_CONFIG_LEDGE_TYPE=s3 RCLONE_CONFIG_LEDGE_PROVIDER=Other RCLONE_CONFIG_LEDGE_ENV_AUTH=true
export RCLONE_CONFIG_LEDGE_ENDPOINT="$AWS_ENDPOINT_URL"`

func TestClientRclone(t *testing.T) {
	withClient(t, rcloneSetup, func(_ *testing.T, term *terminal) { testRclone(term) })
}

func testRclone(term *terminal) {
	term.run(`rclone sync tree ledge:tree && rclone check --s3-list-chunk 7 tree ledge:tree`)
	term.expectBucket("tree")

	// A file that differs only in its time is copied onto itself.
	term.edit()
	term.run(`touch -t 200102030405 tree/a0 && rclone sync tree ledge:tree && rclone check --download tree ledge:tree`)
	term.expectOutput(`rclone lsl ledge:tree/a0`, "2001-02-03 04:05:00")
	term.expectOutput(`rclone sync -v tree ledge:tree 2>&1`, "nothing to transfer")

	term.run(`rclone sync ledge:tree ledge:copy && rclone sync ledge:copy back`)
	term.expectBucket("copy")
	term.expectTreeBack()
	term.expectOutput(`curl -sS "$(rclone link --expire 1h ledge:tree/a+b)" | cmp - tree/a+b && echo same`, "same")

	// A purge must find the old versions and the delete markers too.
	term.run(`rclone backend versioning ledge:copy Enabled && echo newer | rclone rcat ledge:copy/a0 && rclone deletefile ledge:copy/a.b`)
	term.expectOutput(`rclone lsf --s3-versions ledge:copy`, "a0\n", "a0-v")
	term.run(`rclone purge ledge:tree && rclone purge ledge:copy`)
	term.expectNoBuckets()
}

func TestClientS5cmd(t *testing.T) {
	const setup = `s5() { s5cmd --endpoint-url "$AWS_ENDPOINT_URL" --retry-count 0 --numworkers 16 "$@"; }`
	withClient(t, setup, func(t *testing.T, term *terminal) {
		term.run(`s5 mb s3://tree && s5 cp --part-size 5 tree/ s3://tree/`)
		term.expectBucket("tree")

		term.edit()
		term.run(`s5 sync --delete tree/ s3://tree/`)
		if work := term.run(`s5 --dry-run sync --delete tree/ s3://tree/`); work != "" {
			t.Errorf("a second sync would do more:\n%.2000s", work)
		}

		term.run(`s5 mb s3://copy && s5 cp 's3://tree/*' s3://copy/ && s5 cp --part-size 5 's3://copy/*' back/`)
		term.expectBucket("copy")
		term.expectTreeBack()

		term.run(`s5 bucket-version --set Enabled s3://copy && echo newer | s5 pipe s3://copy/a0`)
		term.run(`s5 cat --version-id null s3://copy/a0 | cmp - tree/a0`)
		term.run(`s5 rm 's3://tree/*' && s5 rm --all-versions 's3://copy/*' && s5 rb s3://tree && s5 rb s3://copy`)
		term.expectNoBuckets()
	})
}

func TestClientMc(t *testing.T) {
	withClient(t, `export MC_UPLOAD_MULTIPART_SIZE=5MiB MC_UPLOAD_MULTIPART_THRESHOLD=5MiB`, func(t *testing.T, term *terminal) {
		term.run(`mc alias set ledge "$AWS_ENDPOINT_URL" "$AWS_ACCESS_KEY_ID" "$AWS_SECRET_ACCESS_KEY"`)
		term.run(`mc mb ledge/tree && mc mirror tree ledge/tree`)
		term.expectBucket("tree")

		term.edit()
		term.run(`mc mirror --overwrite --remove tree ledge/tree && mc cp --checksum CRC32C tree/large ledge/tree/large`)
		term.expectBucket("tree")
		term.run(`mc mirror ledge/tree back`)
		term.expectTreeBack()

		term.run(`mc version enable ledge/tree && mc rm ledge/tree/a0 && mc undo ledge/tree/a0`)
		term.expectBucket("tree")
		term.expectOutput(`mc tag set ledge/tree/a0 colour=green && mc tag list ledge/tree/a0`, "green")
		term.expectOutput(`mc ilm rule add --prefix logs/ --expire-days 30 ledge/tree && mc ilm rule ls ledge/tree`, "logs/")
		term.expectOutput(`mc encrypt set sse-s3 ledge/tree && mc cp tree/a0 ledge/tree/a0 && mc stat ledge/tree/a0`, "SSE-S3")

		url := term.server.URL.String() + "/tree/a0"
		term.server.Expect(url, http.StatusForbidden, "AccessDenied")
		term.run(`mc anonymous set download ledge/tree`)
		term.server.Expect(url, http.StatusOK, string(term.files["a0"]))

		term.run(`mc rb --force ledge/tree`)
		term.expectNoBuckets()
	})
}

func TestClientS3cmd(t *testing.T) {
	const setup = `host=${AWS_ENDPOINT_URL#*://}
cat >"$HOME/.s3cfg" <<END
[default]
host_base = $host
host_bucket = $host
cloudfront_host = $host
use_https = $([ -z "$AWS_CA_BUNDLE" ] && echo False || echo True)
ca_certs_file = $AWS_CA_BUNDLE
access_key = $AWS_ACCESS_KEY_ID
secret_key = $AWS_SECRET_ACCESS_KEY
multipart_chunk_size_mb = 5
max_retries = 0
END`
	withClient(t, setup, func(t *testing.T, term *terminal) {
		term.run(`s3cmd mb s3://tree && s3cmd sync tree/ s3://tree/`)
		term.expectBucket("tree")

		term.edit()
		term.run(`s3cmd sync --delete-removed tree/ s3://tree/ && mkdir back && s3cmd sync s3://tree/ back/`)
		term.expectBucket("tree")
		term.expectTreeBack()

		signed := strings.TrimSpace(term.run(`s3cmd signurl 's3://tree/a b+c/deep/a0' +600`)) // SigV2
		term.server.Expect(strings.Replace(signed, "http:", term.server.URL.Scheme+":", 1), http.StatusOK, string(term.files["a b+c/deep/a0"]))

		url := term.server.URL.String() + "/tree/a0"
		term.server.Expect(url, http.StatusForbidden, "AccessDenied")
		term.expectOutput(`s3cmd setacl --acl-public s3://tree/a0 && s3cmd info s3://tree/a0`, "*anon*: READ", "root: FULL_CONTROL")
		term.server.Expect(url, http.StatusOK, string(term.files["a0"]))

		term.run(`s3cmd rb --recursive --force s3://tree`)
		term.expectNoBuckets()
	})
}
