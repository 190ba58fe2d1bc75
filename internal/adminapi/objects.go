package adminapi

import "time"

// Object is an object, one version of it, or a delete marker.
type Object struct {
	Key      string    `json:"key"`
	Size     int64     `json:"size"`
	ETag     string    `json:"etag"` // without quotes
	Modified time.Time `json:"modified,omitzero"`

	ContentType string            `json:"content_type,omitempty"` // not in a listing, nor is the metadata
	Metadata    map[string]string `json:"metadata,omitempty"`

	Version      string `json:"version,omitempty"`
	Latest       bool   `json:"latest,omitempty"`
	DeleteMarker bool   `json:"delete_marker,omitempty"`
}

// Listing is a page of objects or of versions.
type Listing struct {
	Objects  []Object `json:"objects"`
	Prefixes []string `json:"prefixes"`
	Cursor   string   `json:"cursor,omitempty"` // set if there are more
}

// Changed is the object that a request wrote or deleted.
type Changed struct {
	Key     string `json:"key"`
	ETag    string `json:"etag,omitempty"`
	Version string `json:"version,omitempty"`
}

// Sharing asks for a link to an object.
type Sharing struct {
	ExpiresIn int  `json:"expires_in"`         // in seconds
	Download  bool `json:"download,omitempty"` // a browser saves it, and does not show it
}

// Link lets anyone read an object for a while.
type Link struct {
	URL     string    `json:"url"`
	Expires time.Time `json:"expires"`
}
