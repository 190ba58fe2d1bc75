package notify

import "context"

// Cause is the request behind a change. It travels in the context, which
// reaches through an attached script and its bindings to the commit.
type Cause struct {
	Principal string // a user's name, or "anonymous"
	Client    string // its address
	RequestID string

	// Kind, if it is set, is how the request creates Key. A form or a copy can
	// reach the store as a plain put.
	Kind Kind
	Key  string

	// Depth counts the events that led here, each through a script's write.
	Depth int
}

type causeKey struct{}

// WithCause returns a context whose changes are put down to c.
func WithCause(ctx context.Context, c Cause) context.Context {
	return context.WithValue(ctx, causeKey{}, c)
}

// CauseOf returns what WithCause was given, or the zero Cause.
func CauseOf(ctx context.Context) Cause {
	c, _ := ctx.Value(causeKey{}).(Cause)
	return c
}
