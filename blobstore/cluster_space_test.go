package blobstore

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// beginPut starts a large upload, and returns once it has a segment.
func (f *fixture) beginPut(key string, data []byte) (finish func() error) {
	f.t.Helper()
	body, sender := io.Pipe()
	done := make(chan error, 1)
	go func() {
		_, err := f.Put(f.t.Context(), f.bucket, key, Content{Body: body, Size: int64(len(data))}, PutOptions{})
		body.Close()
		done <- err
	}()
	_, err := sender.Write(data[:len(data)-1])
	f.must(err)
	return func() error {
		_, _ = sender.Write(data[len(data)-1:]) // the upload says what went wrong
		sender.Close()
		return <-done
	}
}

func TestTheLeaderWaitsForOtherNodesWritersAndReaders(t *testing.T) {
	t.Parallel()
	n, data := newNodes(t, 2, 2, 2), noise(1, 3*mib)
	writer, reader := n.at[1], n.at[2]
	finish := writer.beginPut("key", data)
	writer.must(n.rounds())
	writer.must(finish())

	r, err := reader.Open(t.Context(), n.bucket, "key", nil)
	reader.must(err)
	writer.remove("key")
	reader.must(n.rounds())
	n.appoint(1)
	reader.must(n.rounds())
	if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, data) {
		t.Errorf("read %d bytes of the deleted object: %v", len(got), err)
	}
	r.Close()
	n.until("the files are gone", func() bool { return len(n.shares()) == 0 })
}

func TestNothingIsRemovedWhileALiveNodeDoesNotAnswer(t *testing.T) {
	t.Parallel()
	n := newNodes(t, 2, 2, 2)
	n.leader.must(n.leader.put("key", noise(1, 2*mib)))
	n.leader.remove("key")
	n.Cut(2)
	if err := n.rounds(); err == nil || len(n.leader.shards()) != 2 {
		t.Errorf("the leader has %q, and says %v", n.leader.shards(), err)
	}
	n.Mend(2)
	n.until("the files are gone", func() bool {
		n.leader.drives.Probe()
		return len(n.shares()) == 0
	})
}

func TestABackupOnAnotherNodeKeepsItsMoment(t *testing.T) {
	t.Parallel()
	n, data := newNodes(t, 2, 2, 2), noise(1, 2*mib)
	f := n.at[1]
	f.must(f.put("key", data))
	frozen, err := f.Freeze(t.Context())
	f.must(err)
	f.remove("key")
	f.must(frozen.Records(t.Context(), func(key string, _ []byte) error {
		if prefix := key[:1]; prefix == keyspace.Cluster || prefix == keyspace.Drives {
			t.Errorf("a restored store would have %q", key)
		}
		return nil
	}))
	f.must(n.rounds())
	var got bytes.Buffer
	f.must(frozen.Blobs(func(b Blob) error {
		r, err := frozen.Open(t.Context(), b)
		if err == nil {
			defer r.Close()
			_, err = r.WriteTo(&got)
		}
		return err
	}))
	if frozen.Close(); !bytes.Equal(got.Bytes(), data) {
		t.Errorf("the moment gave %d bytes", got.Len())
	}
	n.until("the files are gone", func() bool { return len(n.shares()) == 0 })
}

// The node goes on as if it had only been paused.
func TestAWriteIsRefusedOnceItsNodeHasBeenGivenUp(t *testing.T) {
	n := newNodes(t, 2, 2, 2)
	late, small := n.at[2], map[string][]byte{"before": noise(1, 100), "after": noise(2, 100)}
	late.must(late.put("before", small["before"]))
	finish := late.beginPut("large", noise(3, 3*mib))
	late.must(n.Meta.Each(t.Context(), keyspace.Cluster+"n"+n.Nodes[2].Self().ID, func(e kvstore.Entry) error {
		var txn kvstore.Txn
		txn.Put(e.Key, []byte(`{"address":"`+n.Nodes[2].Self().Address+`"}`)) // with no lease
		txn.Put(keyspace.Cluster+"f"+n.Nodes[2].Self().ID, nil)               // or it would mend its record
		return n.Meta.Commit(t.Context(), &txn)
	}))
	if late.must(n.rounds()); len(n.shares()) != 2 {
		t.Errorf("it was given no grace: %v", n.shares())
	}
	t.Parallel() // here, so that the grace passes while other tests run
	n.until("the upload's files are gone", func() bool { return len(n.shares()) == 1 })
	if err := finish(); !errors.Is(err, kvstore.ErrUnavailable) {
		t.Errorf("the upload ended with %v", err)
	}
	if _, err := n.leader.get("large"); !errors.Is(err, ErrNoObject) {
		t.Errorf("reading it: %v", err)
	}
	late.must(late.put("after", small["after"]))
	n.leader.want(small)
}
