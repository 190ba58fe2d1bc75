package functions

// Stats is what a Service holds just now.
type Stats struct {
	Runners     int64 // that hold a script
	RunnerBytes int64 // as counted against Config.RunnerMemory
	LiveObjects int64 // Durable Objects and D1 databases that are awake
}

// Stats returns the service's figures.
func (s *Service) Stats() Stats {
	runners, footprint := s.pool.Census()
	return Stats{Runners: runners, RunnerBytes: footprint, LiveObjects: int64(s.durable.Live())}
}
