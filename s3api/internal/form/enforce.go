package form

import (
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

// Enforce holds the fields to the form's policy, if it has one, and limits the
// file to the sizes that it allows. The policy's signature is for the caller to check.
func (f *Form) Enforce(now time.Time) error {
	encoded, ok := f.Fields.Lookup("policy")
	if !ok {
		return nil
	}
	p, err := parsePolicy(encoded)
	if err != nil {
		return s3err.New(s3err.InvalidPolicyDocument, "The policy is not valid: %v.", err)
	}
	if !now.Before(p.expiration) {
		return denied("Policy expired.").With("ServerTime", now.UTC().Format(time.RFC3339))
	}
	fields := slices.Clone(f.Fields)
	fields.Set("bucket", f.bucket) // where the form went counts, not what it says
	if err := p.check(fields); err != nil {
		return err
	}
	f.file.least, f.file.most = p.least, min(p.most, f.file.most)
	return nil
}

// check requires that every condition holds, and that every field has one.
func (p *policy) check(fields web.Header) error {
	covered := make(map[string]bool)
	for _, c := range p.conditions {
		if !c.holds(fields.Get(c.field)) {
			return denied("Policy Condition failed: [%q, %q, %q]", c.operator, "$"+c.field, c.value)
		}
		covered[c.field] = true
	}
	for _, field := range fields {
		if !covered[field.Name] && needsCondition(field.Name) {
			return denied("Extra input fields: %s", field.Name)
		}
	}
	return nil
}

func (c condition) holds(value string) bool {
	switch {
	case c.operator == equals:
		return value == c.value
	case c.field == "content-type":
		// A browser takes the last of several types, so "image/png,text/html" is a page.
		other := func(kind string) bool { return !strings.HasPrefix(strings.TrimSpace(kind), c.value) }
		return !slices.ContainsFunc(strings.Split(value, ","), other)
	default:
		return strings.HasPrefix(value, c.value)
	}
}

func needsCondition(field string) bool {
	switch field {
	case "policy", "x-amz-signature", "signature", "awsaccesskeyid":
		return false
	default:
		// A checksum can only make the upload fail, and is not known when a policy is signed.
		return !strings.HasPrefix(field, "x-ignore-") && !strings.HasPrefix(field, "x-amz-checksum-")
	}
}

// denied uses AWS's words, which upload libraries look for.
func denied(format string, args ...any) *s3err.Error {
	return s3err.New(s3err.AccessDenied, "Invalid according to Policy: "+format, args...)
}
