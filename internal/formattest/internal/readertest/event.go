package readertest

// Event is one that awaits delivery.
type Event struct {
	Millis, Size, Depth, Attempts uint64

	Kind, Target, Bucket, Owner, Key, Version, ETag, Principal, Client, RequestID string
}

// Event returns the one under a key.
func (s *Store) Event(key string) (Event, error) {
	in := s.value(key)
	e := Event{
		in.uint(), in.uint(), in.uint(), in.uint(),
		in.text(), in.text(), in.text(), in.text(), in.text(), in.text(), in.text(), in.text(), in.text(), in.text(),
	}
	return e, in.end()
}
