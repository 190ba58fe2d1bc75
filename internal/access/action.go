package access

// Action is a right, spelled as in an S3 policy.
type Action string

// Actions that need no existing bucket.
const (
	ListAllMyBuckets Action = "s3:ListAllMyBuckets"
	CreateBucket     Action = "s3:CreateBucket"
)

// Actions on a bucket.
const (
	ListBucketVersions               Action = "s3:ListBucketVersions"
	PutBucketVersioning              Action = "s3:PutBucketVersioning"
	PutBucketPolicy                  Action = "s3:PutBucketPolicy"
	DeleteBucketPolicy               Action = "s3:DeleteBucketPolicy"
	GetBucketPolicyStatus            Action = "s3:GetBucketPolicyStatus"
	GetBucketACL                     Action = "s3:GetBucketAcl"
	PutBucketACL                     Action = "s3:PutBucketAcl"
	GetBucketOwnershipControls       Action = "s3:GetBucketOwnershipControls"
	PutBucketOwnershipControls       Action = "s3:PutBucketOwnershipControls"
	GetBucketPublicAccessBlock       Action = "s3:GetBucketPublicAccessBlock"
	PutBucketPublicAccessBlock       Action = "s3:PutBucketPublicAccessBlock"
	PutBucketCORS                    Action = "s3:PutBucketCORS"
	PutBucketObjectLockConfiguration Action = "s3:PutBucketObjectLockConfiguration"
	GetBucketTagging                 Action = "s3:GetBucketTagging"
	PutBucketTagging                 Action = "s3:PutBucketTagging"
	GetEncryptionConfiguration       Action = "s3:GetEncryptionConfiguration"
	PutEncryptionConfiguration       Action = "s3:PutEncryptionConfiguration"
	GetLifecycleConfiguration        Action = "s3:GetLifecycleConfiguration"
	PutLifecycleConfiguration        Action = "s3:PutLifecycleConfiguration"
	GetBucketRequestPayment          Action = "s3:GetBucketRequestPayment"
	DeleteBucket                     Action = "s3:DeleteBucket"
	ListBucket                       Action = "s3:ListBucket"
	ListBucketMultipartUploads       Action = "s3:ListBucketMultipartUploads"
	GetBucketLocation                Action = "s3:GetBucketLocation"
	GetBucketVersioning              Action = "s3:GetBucketVersioning"
	GetBucketPolicy                  Action = "s3:GetBucketPolicy"
	GetBucketCORS                    Action = "s3:GetBucketCORS"
	GetBucketObjectLockConfiguration Action = "s3:GetBucketObjectLockConfiguration"
	GetBucketWebsite                 Action = "s3:GetBucketWebsite"
	PutBucketWebsite                 Action = "s3:PutBucketWebsite"
	DeleteBucketWebsite              Action = "s3:DeleteBucketWebsite"
	PutBucketRequestPayment          Action = "s3:PutBucketRequestPayment"
	GetAccelerateConfiguration       Action = "s3:GetAccelerateConfiguration"
	GetBucketLogging                 Action = "s3:GetBucketLogging"
	GetBucketNotification            Action = "s3:GetBucketNotification"
	PutBucketNotification            Action = "s3:PutBucketNotification"
	GetReplicationConfiguration      Action = "s3:GetReplicationConfiguration"
)

// Actions on an object.
const (
	GetObjectVersion           Action = "s3:GetObjectVersion"
	DeleteObjectVersion        Action = "s3:DeleteObjectVersion"
	GetObjectACL               Action = "s3:GetObjectAcl"
	PutObjectACL               Action = "s3:PutObjectAcl"
	GetObjectVersionACL        Action = "s3:GetObjectVersionAcl"
	PutObjectVersionACL        Action = "s3:PutObjectVersionAcl"
	GetObjectVersionTagging    Action = "s3:GetObjectVersionTagging"
	PutObjectVersionTagging    Action = "s3:PutObjectVersionTagging"
	DeleteObjectVersionTagging Action = "s3:DeleteObjectVersionTagging"
	GetObjectAttributes        Action = "s3:GetObjectAttributes"
	GetObjectVersionAttributes Action = "s3:GetObjectVersionAttributes"
	GetObjectRetention         Action = "s3:GetObjectRetention"
	PutObjectRetention         Action = "s3:PutObjectRetention"
	GetObjectLegalHold         Action = "s3:GetObjectLegalHold"
	PutObjectLegalHold         Action = "s3:PutObjectLegalHold"
	BypassGovernanceRetention  Action = "s3:BypassGovernanceRetention" //nolint:gosec // Not a password.
	GetObject                  Action = "s3:GetObject"
	PutObject                  Action = "s3:PutObject"
	DeleteObject               Action = "s3:DeleteObject"
	GetObjectTagging           Action = "s3:GetObjectTagging"
	PutObjectTagging           Action = "s3:PutObjectTagging"
	DeleteObjectTagging        Action = "s3:DeleteObjectTagging"
	AbortMultipartUpload       Action = "s3:AbortMultipartUpload"
	ListMultipartUploadParts   Action = "s3:ListMultipartUploadParts"
)
