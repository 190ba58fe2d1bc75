package wire

// The methods of a KVNamespace.
const (
	KVGet    = "get"    // KVRead, returns a KVEntry or null for each, and their values end to end
	KVPut    = "put"    // KVWrite and the value
	KVDelete = "delete" // Keys
	KVList   = "list"   // Listing, returns KVPage
)

// Keys names what a method acts on.
type Keys []string

// KVRead is a read of one key or several.
type KVRead struct {
	Keys         Keys
	CacheSeconds int64 `json:",omitempty"` // the script's cacheTtl
}

// Listing selects a page of keys. KV has only a prefix, a cursor and a limit.
type Listing struct {
	Prefix, Cursor        string
	Limit                 *int64
	Delimiter, StartAfter string
	HTTP, Custom          bool // include these kinds of metadata
}

// KVEntry describes a value.
type KVEntry struct {
	Key        string `json:",omitempty"`
	Size       int64  `json:",omitempty"`
	Metadata   string `json:",omitempty"` // JSON
	Expiration int64  `json:",omitempty"` // Unix seconds
}

// KVWrite goes with a value.
type KVWrite struct {
	Key             string
	Metadata        string // JSON, or "" for none
	Expiration, TTL *int64 // in seconds
}

// KVPage is a page of keys. The last has no cursor.
type KVPage struct {
	Entries []KVEntry
	Cursor  string
}
