package tail

import (
	"errors"
	"testing"

	"github.com/ledgestore/ledge/internal/cluster/clustertest"
)

func TestASessionIsMadeUsedAndEndedOnDifferentNodes(t *testing.T) {
	c, ctx := clustertest.New(t, 3), t.Context()
	maker, user, ender := NewSessions(c.Nodes[0]), NewSessions(c.Nodes[1]), NewSessions(c.Nodes[2])
	id, err := maker.Add(&Session{Script: "app", Filters: Filters{{Text: "wanted"}}})
	if err != nil {
		t.Fatal(err)
	}
	s, life, err := user.Find(ctx, id)
	if err != nil || s.Script != "app" || s.Filters[0].Text != "wanted" || life.Err() != nil {
		t.Fatalf("found %+v, %v", s, err)
	}
	if err := ender.End(ctx, id); err != nil || life.Err() == nil {
		t.Errorf("after End, which gave %v, the socket's context has %v", err, life.Err())
	}
	for _, id := range []string{id, "", "guess-" + c.Nodes[0].Self().ID, "guess-" + c.Nodes[1].Self().ID, "guess-nobody"} {
		if _, _, err := user.Find(ctx, id); !errors.Is(err, ErrNoSession) {
			t.Errorf("%q: %v", id, err)
		}
	}
}
