package target_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ledgestore/ledge/bench/internal/target"
)

func TestParsePrefersTheKeyInTheURL(t *testing.T) {
	fallback := aws.Credentials{AccessKeyID: "env", SecretAccessKey: "env-secret"}
	for spec, want := range map[string]string{
		"a=http://127.0.0.1:9000/":         "a http://127.0.0.1:9000 env env-secret",
		"b-2=https://key:se%2Fc=t@s3.test": "b-2 https://s3.test key se/c=t",
	} {
		got, err := target.Parse(spec, "auto", fallback)
		if err != nil {
			t.Fatalf("%s: %v", spec, err)
		}
		fields := []string{got.Name, got.URL.String(), got.Credentials.AccessKeyID, got.Credentials.SecretAccessKey}
		if strings.Join(fields, " ") != want {
			t.Errorf("%s: got %q, want %q", spec, fields, want)
		}
	}
}

func TestParseRefusesWithoutRepeatingTheSecret(t *testing.T) {
	for _, spec := range []string{
		"http://key:hunter2@s3.test",
		"a=ftp://key:hunter2@s3.test",
		"a=http://key:hunter2@s3.test/bucket",
		"a=http://key:hunter2@",
		"a=http://s3.test",
	} {
		if _, err := target.Parse(spec, "auto", aws.Credentials{}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", spec, err)
		}
	}
}
