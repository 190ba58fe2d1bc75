package cli

import "testing"

func TestTheGarbageAllowanceIsFixedBetweenItsBounds(t *testing.T) {
	for live, want := range map[uint64]int{0: 200, 8 << 20: 200, 48 << 20: 100, 96 << 20: 50, 4 << 30: 20} {
		if got := gcPercent(live); got != want {
			t.Errorf("with %d bytes live, GOGC is %d, want %d", live, got, want)
		}
	}
}
