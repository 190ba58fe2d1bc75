package clusterdrives

import (
	"errors"
	"testing"

	"github.com/ledgestore/ledge/internal/cluster/clustertest"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

func TestNodesThatStartTogetherFoundOneStore(t *testing.T) {
	t.Parallel()
	meta := clustertest.New(t, 0).Meta
	var stores [2]Store
	must(t, errors.Join(drive.Each(len(stores), func(i int) (err error) {
		stores[i], err = Identify(t.Context(), meta, config(simfs.New(), 1), "master")
		return err
	})...))
	plain, err := stores[1].Secrets.Unseal(stores[0].Secrets.Seal([]byte("x"), ""), "")
	if stores[0].Identity != stores[1].Identity || stores[0].Parity != 1 || string(plain) != "x" {
		t.Errorf("founded %v and %v: %v", stores[0].Identity, stores[1].Identity, err)
	}
}

func TestANodeThatDoesNotBelongIsRefused(t *testing.T) {
	r := newRig(t, 1)
	identify := func(cfg drive.Config, masterKey string) error {
		_, err := Identify(t.Context(), r.Meta, cfg, masterKey)
		return err
	}
	blank := config(simfs.New(), 0)
	edge, otherParity, foreign := blank, blank, config(simfs.New(), 2)
	edge.Edge, otherParity.Parity = true, 3
	set, err := drive.Open(foreign)
	must(t, err)
	must(t, set.Close())

	wantRefusal(t, identify(edge, "master"), "start a node without --edge first")
	wantRefusal(t, identify(foreign, "master"), "the database holds no store")
	wantRefusal(t, identify(blank, ""), "needs LEDGE_MASTER_KEY")
	must(t, identify(blank, "master"))
	wantRefusal(t, identify(blank, "other"), "LEDGE_MASTER_KEY is not the key")
	wantRefusal(t, identify(otherParity, "master"), "made with parity 2")
	wantRefusal(t, identify(foreign, "master"), "but the database holds store")
	_, err = NeedsConversion(t.Context(), r.Meta, foreign)
	wantRefusal(t, err, "but the database holds store")
	foreign.Edge = true
	wantRefusal(t, identify(foreign, "master"), "an edge node has no drives")
	if files := blank.FS.(*simfs.FS).Files("/data"); len(files) > 0 {
		t.Errorf("%v were written", files)
	}
}

func TestASingleStoreBringsItsDrivesAndKey(t *testing.T) {
	r, cfg := newRig(t, 0), config(simfs.New(), 3)
	alone, err := drive.Open(cfg)
	must(t, err)
	box, err := secret.Open(alone, "master")
	must(t, err)
	first := alone.Drives()[0]
	must(t, write(first, "before"))
	must(t, alone.Close())
	if convert, err := NeedsConversion(t.Context(), r.Meta, cfg); !convert {
		t.Fatalf("needs no conversion: %v", err)
	}
	must(t, Prepare(t.Context(), r.Meta, alone))
	if convert, err := NeedsConversion(t.Context(), r.Meta, cfg); convert || err != nil {
		t.Fatalf("needs a second conversion: %v", err)
	}

	newcomer := config(simfs.New(), 3) // which is quicker than the store's own node
	r.store, err = Identify(t.Context(), r.Meta, newcomer, "master")
	must(t, err)
	_, err = r.store.Secrets.Unseal(box.Seal([]byte("x"), ""), "")
	must(t, err)
	if d := r.join(newcomer).Drive(first.ID); d == nil || d.Online() {
		t.Fatalf("a drive whose node has yet to join is %v", d)
	}
	r.join(cfg)
	wantText(t, r.sets[0].Drive(first.ID), "before")

	r.stop(1)
	if _, err := drive.Open(cfg); !errors.Is(err, drive.ErrClustered) {
		t.Errorf("starting alone gave %v", err)
	}
	if convert, err := NeedsConversion(t.Context(), clustertest.New(t, 0).Meta, cfg); convert || err != nil {
		t.Errorf("its obsolete journal would be copied to another database: %v", err)
	}
}
