package limits

// HTMLRewriter. Text streams through, so only these are held.
const (
	HTMLTokenBytes = 16 << 20 // a tag or a comment, which may hold an image as a data: URL
	HTMLAttributes = 10_000   // of a tag whose attributes are looked at
	HTMLDepth      = 100_000  // elements left unclosed count until their parent ends
	SelectorBytes  = 16 << 10
	SelectorDepth  = 32 // of :not() within :not()
)

// URLPattern and Intl.
const (
	PatternBytes = 16 << 10 // as long as a URL
	LocaleBytes  = 256
	Locales      = 256  // in one list
	NumberDigits = 1000 // of a BigInt or a numeric string, its exponent included
)
