package policy

import (
	"fmt"
	"slices"
	"strings"
)

const (
	arnPrefix     = "arn:aws:s3:::"
	userARNPrefix = "arn:aws:iam::"
)

func principalsOf(name string, value any) (principals []string, err error) {
	if value == everyone {
		return []string{everyone}, nil
	}
	kinds, _ := value.(object)
	if len(kinds) == 0 {
		return nil, fmt.Errorf(`%s must be "*", or an object such as {"AWS": "USER"}`, name)
	}
	if err := kinds.only("AWS", "CanonicalUser"); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for _, kind := range kinds.names() {
		more, err := stringsOf(kind, kinds[kind])
		if err != nil {
			return nil, err
		}
		principals = append(principals, more...)
	}
	return principals, nil
}

// parsePrincipal returns the user that text names. Each user is an account of
// its own, so the account in the ARN of an IAM user is ignored.
func parsePrincipal(text string) (string, error) {
	user := text
	if rest, ok := strings.CutPrefix(text, userARNPrefix); ok {
		if _, name, isUser := strings.Cut(rest, ":user/"); isUser {
			user = name
		} else if account, isRoot := strings.CutSuffix(rest, ":root"); isRoot {
			user = account
		}
	}
	if text != everyone && (user == "" || strings.ContainsAny(user, "*?:/$ ")) {
		return "", fmt.Errorf("the principal %.100q must be *, USER, %sUSER:root or %[2]s:user/USER", text, userARNPrefix)
	}
	return user, nil
}

func parseAction(text string) (glob, error) {
	action := strings.ToLower(text)
	if action != "*" && !strings.HasPrefix(action, "s3:") {
		return "", fmt.Errorf("the action %.64q must start with %q", text, "s3:")
	}
	return newGlob(action), nil
}

func (d dialect) resource(text string) (template, error) {
	path, ok := strings.CutPrefix(text, arnPrefix)
	if !ok && text != "*" {
		return nil, fmt.Errorf("the resource %.100q must start with %s", text, arnPrefix)
	}
	return d.template(path)
}

// checkFor catches misspelt names, with which a Deny would guard nothing.
func (s *statement) checkFor(bucket string) error {
	known := strings.Fields(actions)
	for _, action := range s.actions.items {
		matches := func(name string) bool { return action.matchesFold("s3:" + name) }
		if !action.wild() && !slices.ContainsFunc(known, matches) {
			return fmt.Errorf("%.64q is not an action", action)
		}
	}
	for _, resource := range s.resources.items {
		name, _, hasKey := strings.Cut(string(resource[0].text), "/")
		if !hasKey && len(resource) > 1 {
			name += anyRun // a variable may complete it
		}
		if !glob(name).matches(bucket) {
			return fmt.Errorf("each resource must be %s%s or lie in it", arnPrefix, bucket)
		}
	}
	return nil
}

// actions are those that a policy may name. Some are of features that ledge
// lacks, so that a policy written for S3 can be put unchanged.
const actions = `
AbortMultipartUpload BypassGovernanceRetention CreateBucket DeleteBucket DeleteBucketPolicy DeleteBucketWebsite
DeleteObject DeleteObjectTagging DeleteObjectVersion DeleteObjectVersionTagging
GetAccelerateConfiguration GetAnalyticsConfiguration GetBucketAcl GetBucketCORS GetBucketLocation GetBucketLogging
GetBucketNotification GetBucketObjectLockConfiguration GetBucketOwnershipControls GetBucketPolicy GetBucketPolicyStatus
GetBucketPublicAccessBlock GetBucketRequestPayment GetBucketTagging GetBucketVersioning GetBucketWebsite
GetEncryptionConfiguration GetIntelligentTieringConfiguration GetInventoryConfiguration GetLifecycleConfiguration
GetMetricsConfiguration GetObject GetObjectAcl GetObjectAttributes GetObjectLegalHold GetObjectRetention GetObjectTagging
GetObjectTorrent GetObjectVersion GetObjectVersionAcl GetObjectVersionAttributes GetObjectVersionForReplication
GetObjectVersionTagging GetObjectVersionTorrent GetReplicationConfiguration InitiateReplication
ListAllMyBuckets ListBucket ListBucketMultipartUploads ListBucketVersions ListMultipartUploadParts ListTagsForResource
ObjectOwnerOverrideToBucketOwner
PutAccelerateConfiguration PutAnalyticsConfiguration PutBucketAcl PutBucketCORS PutBucketLogging PutBucketNotification
PutBucketObjectLockConfiguration PutBucketOwnershipControls PutBucketPolicy PutBucketPublicAccessBlock
PutBucketRequestPayment PutBucketTagging PutBucketVersioning PutBucketWebsite PutEncryptionConfiguration
PutIntelligentTieringConfiguration PutInventoryConfiguration PutLifecycleConfiguration PutMetricsConfiguration
PutObject PutObjectAcl PutObjectLegalHold PutObjectRetention PutObjectTagging PutObjectVersionAcl PutObjectVersionTagging
PutReplicationConfiguration ReplicateDelete ReplicateObject ReplicateTags RestoreObject TagResource UntagResource`
