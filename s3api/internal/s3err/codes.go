package s3err

import "net/http"

// Code is the name by which clients recognize an error.
type Code string

// The codes, spelled as AWS spells them.
const (
	AccessDenied                         Code = "AccessDenied"
	AuthorizationHeaderMalformed         Code = "AuthorizationHeaderMalformed"
	AuthorizationQueryParametersError    Code = "AuthorizationQueryParametersError"
	BadDigest                            Code = "BadDigest"
	BucketAlreadyExists                  Code = "BucketAlreadyExists"
	BucketNotEmpty                       Code = "BucketNotEmpty"
	ConditionalRequestConflict           Code = "ConditionalRequestConflict"
	EntityTooLarge                       Code = "EntityTooLarge"
	EntityTooSmall                       Code = "EntityTooSmall"
	IncompleteBody                       Code = "IncompleteBody"
	InsufficientStorage                  Code = "InsufficientStorage"
	InternalError                        Code = "InternalError"
	InvalidAccessKeyID                   Code = "InvalidAccessKeyId"
	InvalidArgument                      Code = "InvalidArgument"
	InvalidBucketName                    Code = "InvalidBucketName"
	InvalidDigest                        Code = "InvalidDigest"
	InvalidPart                          Code = "InvalidPart"
	InvalidPartOrder                     Code = "InvalidPartOrder"
	InvalidRange                         Code = "InvalidRange"
	InvalidRequest                       Code = "InvalidRequest"
	InvalidTag                           Code = "InvalidTag"
	InvalidURI                           Code = "InvalidURI"
	KeyTooLongError                      Code = "KeyTooLongError"
	MalformedTrailerError                Code = "MalformedTrailerError"
	MalformedXML                         Code = "MalformedXML"
	MaxMessageLengthExceeded             Code = "MaxMessageLengthExceeded"
	MetadataTooLarge                     Code = "MetadataTooLarge"
	MethodNotAllowed                     Code = "MethodNotAllowed"
	MissingContentLength                 Code = "MissingContentLength"
	NoSuchBucket                         Code = "NoSuchBucket"
	NoSuchBucketPolicy                   Code = "NoSuchBucketPolicy"
	NoSuchCORSConfiguration              Code = "NoSuchCORSConfiguration"
	NoSuchKey                            Code = "NoSuchKey"
	NoSuchUpload                         Code = "NoSuchUpload"
	NoSuchWebsiteConfiguration           Code = "NoSuchWebsiteConfiguration"
	NotImplemented                       Code = "NotImplemented"
	ObjectLockConfigurationNotFoundError Code = "ObjectLockConfigurationNotFoundError"
	PreconditionFailed                   Code = "PreconditionFailed"
	RequestTimeTooSkewed                 Code = "RequestTimeTooSkewed"
	RequestTimeout                       Code = "RequestTimeout"
	ServiceUnavailable                   Code = "ServiceUnavailable"
	SignatureDoesNotMatch                Code = "SignatureDoesNotMatch"
	SlowDown                             Code = "SlowDown"
	TooManyBuckets                       Code = "TooManyBuckets"
	XAmzContentSHA256Mismatch            Code = "XAmzContentSHA256Mismatch"
)

// ScriptRefused is ledge's own code, for a script's status that S3 has none for.
const ScriptRefused Code = "ScriptRefused"

func (c Code) status() int {
	switch c {
	case AccessDenied, InvalidAccessKeyID, RequestTimeTooSkewed, SignatureDoesNotMatch:
		return http.StatusForbidden
	case NoSuchBucket, NoSuchBucketPolicy, NoSuchCORSConfiguration, NoSuchKey,
		NoSuchUpload, NoSuchWebsiteConfiguration, ObjectLockConfigurationNotFoundError:
		return http.StatusNotFound
	case MethodNotAllowed:
		return http.StatusMethodNotAllowed
	case BucketAlreadyExists, BucketNotEmpty, ConditionalRequestConflict:
		return http.StatusConflict
	case MissingContentLength:
		return http.StatusLengthRequired
	case PreconditionFailed:
		return http.StatusPreconditionFailed
	case InvalidRange:
		return http.StatusRequestedRangeNotSatisfiable
	case InternalError:
		return http.StatusInternalServerError
	case NotImplemented:
		return http.StatusNotImplemented
	case ServiceUnavailable, SlowDown:
		return http.StatusServiceUnavailable
	case InsufficientStorage:
		return http.StatusInsufficientStorage
	default:
		return http.StatusBadRequest
	}
}
