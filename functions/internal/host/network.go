package host

// Network is the part of a World that a script's fetches reach.
type Network interface{}
