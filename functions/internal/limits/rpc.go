package limits

// Calls between scripts and objects.
const (
	RPCBytes     = 32 << 20 // of the arguments or the result when serialized, as on Cloudflare
	RPCParts     = 1024     // streams, bodies and stubs in either
	RPCPathNames = 32       // properties that one call may go through
	RPCNameBytes = 1024     // of each
	RPCHandles   = 10_000   // streams and stubs that a request or an object holds open, and as many that it gave out
	FaultBytes   = 16 << 10 // of an error whose properties are to survive a stub's fetch, serialized
	PropsBytes   = 64 << 10 // of the ctx.props that a script gives its own entrypoint, serialized
)
