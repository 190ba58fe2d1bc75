package s3api_test

import "testing"

func (b *bucket) putLockConfig(retention string) reply {
	if retention != "" {
		retention = element("Rule>DefaultRetention", retention)
	}
	return b.request("PUT", "?object-lock").with(element("ObjectLockConfiguration", element("ObjectLockEnabled", "Enabled")+retention)).do()
}

// lockAndPut turns object lock on, and returns the query that names a noncurrent version of k.
func (b *bucket) lockAndPut() string {
	b.request("PUT", "?versioning").with(element("VersioningConfiguration>Status", "Enabled")).do().want(200)
	b.putLockConfig("").want(200)
	version := *b.put("k", "old").VersionId
	b.put("k", "new")
	return "/k?versionId=" + version
}

func TestLockConfiguration(t *testing.T) {
	b := newBucket(t)
	b.putLockConfig("").wantError(409, "InvalidBucketState")
	b.put("k", "v")
	b.request("GET", "/k?retention").do().wantError(400, "InvalidRequest")
	b.request("PUT", "/k?retention").with("<Retention/>").do().wantError(400, "InvalidRequest")
	b.lockAndPut()
	b.request("PUT", "?versioning").with(element("VersioningConfiguration>Status", "Suspended")).do().wantError(409, "InvalidBucketState")

	mode := element("Mode", "GOVERNANCE")
	b.putLockConfig(mode).wantError(400, "MalformedXML")
	b.putLockConfig(mode+element("Days", "0")).wantError(400, "InvalidRetentionPeriod")
	b.putLockConfig(mode+element("Years", "101")).wantError(400, "InvalidRetentionPeriod")
	b.putLockConfig(mode + element("Years", "100")).want(200)
	b.request("GET", "?object-lock").do().want(200, mode+element("Years", "100"))
	b.request("GET", "/k?retention").do().wantError(404, "NoSuchObjectLockConfiguration")
	b.put("k", "retained")
	b.request("GET", "/k?retention").do().want(200, mode)
}

func TestRetentionOnlyGrowsUnlessBypassed(t *testing.T) {
	b := newBucket(t)
	const bypass = "x-amz-bypass-governance-retention: true"
	version := b.lockAndPut()
	retain := func(mode, year string, headers ...string) reply {
		content := element("Mode", mode) + element("RetainUntilDate", year+"-01-01T00:00:00.250Z")
		return b.request("PUT", version+"&retention", headers...).with(element("Retention", content)).do()
	}
	retain("GOVERNANCE", "2020").wantError(400, "InvalidArgument")
	retain("governance", "2200").wantError(400, "MalformedXML")
	retain("GOVERNANCE", "2200").want(200)
	retain("GOVERNANCE", "2300").want(200)
	retain("GOVERNANCE", "2200").wantError(403, "AccessDenied")
	b.request("PUT", version+"&retention").with("<Retention/>").do().wantError(403, "AccessDenied")
	b.request("PUT", version+"&retention", bypass).with("<Retention/>").do().want(200)
	b.request("GET", version+"&retention").do().wantError(404, "NoSuchObjectLockConfiguration")

	retain("COMPLIANCE", "2300").want(200)
	retain("COMPLIANCE", "2200", bypass).wantError(403, "AccessDenied")
	retain("GOVERNANCE", "2400", bypass).wantError(403, "AccessDenied")
	b.request("DELETE", version, bypass).do().wantError(403, "AccessDenied")
	b.request("GET", version+"&retention").do().want(200, "COMPLIANCE", "2300-01-01T00:00:00.250Z")
	b.request("GET", "/k?retention").do().wantError(404, "NoSuchObjectLockConfiguration")
}

func TestLegalHoldKeepsAVersionUntilLifted(t *testing.T) {
	b := newBucket(t)
	version := b.lockAndPut()
	hold := func(status string) reply {
		return b.request("PUT", version+"&legal-hold").with(element("LegalHold>Status", status)).do()
	}
	b.request("GET", version+"&legal-hold").do().wantError(404, "NoSuchObjectLockConfiguration")
	hold("on").wantError(400, "MalformedXML")
	hold("ON").want(200)
	b.request("GET", version+"&legal-hold").do().want(200, element("Status", "ON"))
	b.request("DELETE", version, "x-amz-bypass-governance-retention: true").do().wantError(403, "AccessDenied")
	hold("OFF").want(200)
	b.request("DELETE", version).do().want(204)
	b.wantObject("k", "new")
}
