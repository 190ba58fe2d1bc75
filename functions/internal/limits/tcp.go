package limits

// TCP sockets.
const (
	// Sockets are open at once for a request. Each may have a read and a write
	// waiting, and must leave some of HostCalls to close them with.
	Sockets = 24

	// OpenSockets is for the whole server. One script may take half.
	OpenSockets = 4096

	HostNameBytes    = 255       // as DNS says
	CertificateBytes = 256 << 10 // of the PEM given as ca, and of that given as cert
	PrivateKeyBytes  = 8 << 10   // of PEM
	RSABits          = 8192      // of an authority's key; the server pays for using it

	_ = uint(HostCalls - 2*Sockets - 1)
)
