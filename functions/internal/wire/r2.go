package wire

// The methods of an R2Bucket. Times are Unix milliseconds.
const (
	R2Head         = "head"                  // R2Read, returns R2Object or null
	R2Get          = "get"                   // R2Read, returns the same, and a body if OnlyIf holds
	R2Put          = "put"                   // R2Write and the bytes, returns R2Object or null
	R2Delete       = "delete"                // Keys
	R2List         = "list"                  // Listing, returns R2Page
	R2CreateUpload = "createMultipartUpload" // R2Write, returns the upload's id
	R2UploadPart   = "uploadPart"            // R2Upload and the bytes, returns R2Part
	R2Complete     = "complete"              // R2Upload, returns R2Object
	R2Abort        = "abort"                 // R2Upload
)

// R2Read says what is wanted of an object.
type R2Read struct {
	Key         string
	OnlyIf      *R2Condition `json:",omitempty"`
	Range       R2Range      `json:",omitzero"`
	CustomerKey []byte       `json:",omitempty"`
}

// R2Range is a Range header, a suffix, or an offset and a length, each optional.
type R2Range struct {
	Header                 string
	Offset, Length, Suffix *int64
}

// R2Condition is onlyIf. Its ETags are lists as HTTP's headers spell them.
type R2Condition struct {
	Matches, DoesNotMatch *string
	Before, After         *int64
	WholeSeconds          bool
}

// R2Metadata is what a writer says about an object.
type R2Metadata struct {
	HTTP   map[string]string `json:",omitempty"` // by the header's name
	Custom [][2]string       `json:",omitempty"` // names and values, in order
}

// R2Write goes with an object's bytes.
type R2Write struct {
	Key string
	R2Metadata
	OnlyIf      *R2Condition
	Algorithm   string // of Digest, which the bytes must have: "md5", "sha256" and so on
	Digest      []byte
	CustomerKey []byte
}

// R2Object describes an object.
type R2Object struct {
	Key, Version, ETag string
	Size, Uploaded     int64
	R2Metadata
	Checksums      map[string][]byte `json:",omitempty"` // by algorithm
	Range          *R2Span           `json:",omitempty"`
	CustomerKeyMD5 string            `json:",omitempty"`
}

// R2Span is the run of bytes that a read selected.
type R2Span struct{ Offset, Length int64 }

// R2Page is a page of objects. The last has no cursor.
type R2Page struct {
	Objects  []*R2Object
	Prefixes []string
	Cursor   string
}

// R2Upload names a multipart upload, and the part or parts to act on.
type R2Upload struct {
	Key, ID     string
	Number      int
	Parts       []R2Part
	CustomerKey []byte
}

// R2Part is one uploaded part.
type R2Part struct {
	Number int
	ETag   string
}
