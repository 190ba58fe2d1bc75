package limits

import "time"

// One fetch.
const (
	Redirects = 20 // as the Fetch standard says
	Hops      = 16 // scripts that one request may pass through after the first

	ConnectTime = 30 * time.Second  // for TLS; package dialer allows as long to resolve and connect
	AnswerTime  = 100 * time.Second // for an origin to take more of a request, or to begin its answer
)

// What fetches hold in the server. One script may take half of each.
const (
	OpenFetches = 4096      // each may hold a socket
	CodingBytes = 512 << 20 // the windows of compressors and decompressors

	// RoomWait is how long a fetch waits for its part of either.
	RoomWait = 10 * time.Second
)

// The Cache API.
const (
	CacheBytes      = 128 << 20 // of all scripts together
	CacheEntryBytes = 32 << 20
	CacheNameBytes  = 1024
)
