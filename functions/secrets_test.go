package functions_test

import (
	"testing"

	"github.com/ledgestore/ledge/functions"
)

func TestSettingASecretTakesNoOtherFromTheLiveCode(t *testing.T) {
	f := newFixture(t)
	f.publish(f.showingEnv("one", functions.Binding{Name: "A", Kind: functions.SecretBinding, Text: "a"}))
	f.check(f.setSecret("A", nil))
	f.rollBack()
	f.check(f.setSecret("B", new("b")))
	f.answers(get("test", "/"), "one A=a,B=b")

	next := f.showingEnv("two", functions.Binding{Name: "A", Kind: functions.TextBinding, Text: "var"})
	next.Standby = true
	f.publish(next)
	staged, err := f.StageSecrets(t.Context(), "test", map[string]*string{"B": nil, "C": new("c")}, functions.Note{})
	f.check(err)
	f.answers(get("test", "/"), "one A=a,B=b")
	f.check(f.setSecret("C", new("now")))
	f.answers(get("test", "/"), "one A=a,B=b,C=now")

	_, err = f.Activate(t.Context(), "test", staged.Version, "")
	f.check(err)
	f.answers(get("test", "/"), "two A=var,C=c")
}
