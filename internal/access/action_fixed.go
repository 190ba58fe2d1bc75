package access

// Actions on the settings of a bucket that cannot be turned on.
const (
	PutBucketRequestPayment     Action = "s3:PutBucketRequestPayment"
	GetAccelerateConfiguration  Action = "s3:GetAccelerateConfiguration"
	GetBucketLogging            Action = "s3:GetBucketLogging"
	GetBucketNotification       Action = "s3:GetBucketNotification"
	GetReplicationConfiguration Action = "s3:GetReplicationConfiguration"
)
