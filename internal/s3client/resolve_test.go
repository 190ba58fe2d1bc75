package s3client

import (
	"os"
	"path/filepath"
	"testing"
)

// After `ledge env`, the environment has ledge's own endpoint and key.
func TestResolveLooksPastLedgesOwnSettings(t *testing.T) {
	const own = "http://127.0.0.1:9000"
	config := filepath.Join(t.TempDir(), "config")
	err := os.WriteFile(config, []byte(`[profile amazon]
aws_access_key_id = A
aws_secret_access_key = a
[profile minio]
endpoint_url = https://minio.example.com
aws_access_key_id = M
aws_secret_access_key = m
`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{
		"AWS_CONFIG_FILE": config, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ENDPOINT_URL": own, "AWS_ACCESS_KEY_ID": "L", "AWS_SECRET_ACCESS_KEY": "l", "AWS_ENDPOINT_URL_S3": "", "AWS_PROFILE": "",
	} {
		t.Setenv(name, value)
	}
	for _, c := range []struct {
		chain                Chain
		given, endpoint, key string
	}{
		{Chain{Profile: "amazon", NotEndpoint: own}, "", "", "A"},
		{Chain{Profile: "minio", NotEndpoint: own}, "", "https://minio.example.com", "M"},
		{Chain{Profile: "minio", NotEndpoint: own}, "https://other.example.com", "https://other.example.com", "M"},
		{Chain{Anonymous: true, NotEndpoint: own}, "", "", ""},
		{Chain{}, "", own, "L"},
	} {
		got, err := Resolve(t.Context(), Location{Bucket: "b", Endpoint: c.given}, c.chain)
		if err != nil || got.Endpoint != c.endpoint || got.AccessKey != c.key {
			t.Errorf("%+v: got endpoint %q, key %q, error %v", c, got.Endpoint, got.AccessKey, err)
		}
	}
}
