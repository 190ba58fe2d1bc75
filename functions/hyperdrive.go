package functions

import "github.com/ledgestore/ledge/functions/internal/hyperdrive"

type (
	// Hyperdrives keeps the PostgreSQL databases that scripts may be bound to.
	Hyperdrives = hyperdrive.Pools

	// Hyperdrive is one of them.
	Hyperdrive = hyperdrive.Config
)

// What Hyperdrives refuses with.
var (
	ErrNoHyperdrive      = hyperdrive.ErrNotFound
	ErrInvalidHyperdrive = hyperdrive.ErrInvalid
)

// ParseHyperdrive reads a connection string.
func ParseHyperdrive(text string) (Hyperdrive, error) { return hyperdrive.Parse(text) }

// Hyperdrives returns the server's Hyperdrive configs.
func (s *Service) Hyperdrives() *Hyperdrives { return s.hyperdrive }
