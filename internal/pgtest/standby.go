package pgtest

import "time"

// StartStandby copies s to a new server that follows it, and returns once
// every commit on s waits for that server.
func (s *Server) StartStandby() *Server {
	s.t.Helper()
	standby := prepare(s.t, s.Host, s.settings)
	s.must(standby.run("pg_basebackup", "--dbname", s.URL(), "--pgdata", standby.Dir,
		"--write-recovery-conf", "--checkpoint", "fast", "--no-sync", "--no-manifest"))
	standby.Restart()
	s.Query("ALTER SYSTEM SET synchronous_standby_names = '*'")
	s.Query("SELECT pg_reload_conf()")
	for deadline := time.Now().Add(startTimeout); s.Query("SELECT sync_state FROM pg_stat_replication") != "sync"; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("the standby did not catch up:\n%s", standby.log())
		}
	}
	return standby
}

// Promote makes a standby take writes, with no standby of its own. Kill its primary first.
func (s *Server) Promote() {
	s.t.Helper()
	if s.Query("SELECT pg_promote()") != "t" {
		s.t.Fatal("the standby was not promoted")
	}
}
