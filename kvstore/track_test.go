package kvstore

import "testing"

func TestACourseOutgrowsAWordAndNeverRunsBackwards(t *testing.T) {
	c := Steady(1 << 60)
	c.move(1<<61, 64)
	c.move(1, 60)
	decoded, err := DecodeCourse(c.encode())
	if err != nil || decoded != c || c.Opening != 1<<60 || c.Peak != 1<<61 || c.Closing != 1 {
		t.Fatalf("%+v became %+v: %v", c, decoded, err)
	}
	if got := c.Integral(69).Text(16); got != "40000000000000005" {
		t.Errorf("the integral is 0x%s", got)
	}
}
