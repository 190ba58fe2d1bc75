package limits

import "time"

// What WebSockets hold in the server. One script may take half of each. Package
// wspipe has the limits of a single socket.
const (
	WebSockets            = 65_536
	WebSocketBacklogBytes = 512 << 20
)

// Hibernation, as on Cloudflare.
const (
	SocketTags         = 10
	SocketTagBytes     = 256
	AttachmentBytes    = 16 << 10
	AutoResponseBytes  = 2048
	SocketEventTimeout = 7 * 24 * time.Hour // the longest that an object may set
)

// Events of hibernatable sockets that run at once. Further messages wait in the server.
const (
	SocketHandlers = 16 // unsettled, for one socket
	RosterEvents   = 64 // on their way to one object
)
