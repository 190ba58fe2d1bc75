package clone

// version begins every encoded value. Objects' storage keeps these bytes, so a
// tag never changes its number or its meaning.
const version = 1

// tag says what a value is, and so what follows it in an encoding. A count is an
// unsigned varint; bytes and text are a count and then that many bytes.
type tag uint8

const (
	tagUndefined tag = iota
	tagNull
	tagFalse
	tagTrue
	tagInteger // a signed varint
	tagFloat   // eight bytes, little-endian
	tagBigInt  // text, in hexadecimal
	tagUTF8    // text
	tagUTF16   // bytes, little-endian: a string that may have lone surrogates
	tagSeen    // a count: the object that came after that many others

	tagObject  // a count of properties, each its name as text and its value
	tagArray   // its length, a count of leading items, those, and the rest as in an object
	tagDate    // a number
	tagRegExp  // its source and its flags, as strings
	tagError   // its class as text, its message, and properties that each end in whether they are enumerable
	tagBoxed   // a primitive
	tagMap     // a count of entries, each a key and a value
	tagSet     // a count of values
	tagBuffer  // bytes
	tagView    // its class as text, its buffer, its offset and its length
	tagForeign // a value that stands for something which the language does not know
)
