package limits

// The Web APIs.
const (
	CloneDepth  = 2000    // of the objects that structuredClone copies
	FormEntries = 100_000 // in a body that formData() reads
)
