package gateway

import (
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func TestR2OverCloudflaresAPI(t *testing.T) {
	r := start(t, testConfig(t))
	const buckets = accountPath + "/r2/buckets"
	r.walk("", []step{
		{"GET", "/user/tokens/verify", "", 200, `"status":"active"`},
		{"GET", "/memberships", "", 200, adminapi.AccountID},
	})
	r.walk(buckets, []step{
		{"GET", "/photos", "", 404, `"code":10006`},
		{"POST", "", `{"name":"photos"}`, 200, `"name":"photos"`},
		{"POST", "", `{"name":"videos"}`, 200, ""},
		{"POST", "", `{"name":"No"}`, 400, `"code":10005`},
		{"POST", "", `{"name":"cold","storageClass":"InfrequentAccess"}`, 400, "only storage class"},
		{"GET", "?per_page=1", "", 200, `"cursor":"photos"`},
		{"GET", "?per_page=1&cursor=photos", "", 200, `"name":"videos"`},
		{"PUT", "/photos/objects/a%20b+c/d", "from the API", 200, `"key":"a b+c/d"`},
		{"PUT", "/photos/objects/", "", 400, `"code":10020`},
		{"GET", "/photos/objects?delimiter=/", "", 200, `"delimited":["a b+c/"]`},
		{"GET", "/photos/objects/absent", "", 404, `"code":10007`},
		{"DELETE", "/photos", "", 409, `"code":10008`},
	})
	r.expect(r.signed("PUT", "", "/photos/s3", "from S3"), 200, "")
	r.expect(r.api("GET", buckets+"/photos/objects/s3", "", "Range", "bytes=5-"), 206, "S3")
	r.expect(r.api("PUT", buckets+"/photos/objects/s3", "", "If-None-Match", "*"), 412, `"code":10031`)

	r.as(adminapi.KeySpec{User: "app", Buckets: []string{"photos"}, ReadOnly: true}).walk(buckets, []step{
		{"GET", "/photos/objects/s3", "", 200, "from S3"},
		{"PUT", "/photos/objects/s3", "", 403, `"code":10000`},
		{"PUT", "/photos/domains/managed", `{"enabled":true}`, 403, ""},
		{"GET", "/videos/objects", "", 403, ""},
		{"POST", "", `{"name":"more"}`, 403, ""},
	})

	const site = "photos.web.example.test"
	r.expect(r.api("PUT", buckets+"/photos/domains/managed", `{"enabled":true}`), 200, site)
	r.expect(r.request("GET", site, "/a%20b+c/d", ""), 200, "from the API")
	r.expect(r.api("DELETE", buckets+"/photos/objects/s3", ""), 200, "")
	r.expect(r.signed("GET", "", "/photos/s3", ""), 404, "NoSuchKey")
}
