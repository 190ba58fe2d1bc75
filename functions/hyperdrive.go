package functions

import "github.com/ledgestore/ledge/internal/hyperdrive"

// Hyperdrives returns the PostgreSQL databases that scripts may be bound to.
func (s *Service) Hyperdrives() *hyperdrive.Pools { return s.hyperdrive }
