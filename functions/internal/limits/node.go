package limits

// DerivedKeyBytes bounds what node:crypto's pbkdf2 and hkdf give, as WebCrypto's are bounded.
const DerivedKeyBytes = 64 << 10
