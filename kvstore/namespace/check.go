package namespace

import "cmp"

// Check refuses a pair that could not be stored at now, in seconds since 1970.
func (p Pair) Check(now int64) error {
	_, metadataErr := compactMetadata(p.Metadata)
	_, expiryErr := p.expiry(now)
	return cmp.Or(CheckKey(p.Key), checkSize(int64(len(p.Value))), metadataErr, expiryErr)
}
