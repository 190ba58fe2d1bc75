// Package simulation holds the tests that prove the storage engine: a seeded
// simulation of crashes and failing drives against a model, and a check that
// concurrent requests are linearizable.
//
// A run has one client, and a virtual clock that moves only when every
// goroutine waits. Each call to a drive takes a time drawn from that drive's own
// random stream, so parallel writes land in an order that only the seed decides.
//
// To cover a new kind of state, add its operations to operations and its reader
// to observers. The model is a flat set of named facts, and needs no change.
package simulation
