package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

const (
	chainsProject = "testdata/backup"
	chainsBucket  = "chains"
	chainsToken   = "a secret of the script"
)

// chain is a writer that takes each step in a Durable Object, then in KV, and
// then as an object that replaces the last. So at any one moment the three are
// at most a step apart, in that order.
type chain struct {
	name string
	done atomic.Int64
}

func (c *chain) url(s *ledgetest.Server) string { return s.At("chains.fn.localhost", "/"+c.name) }

func (c *chain) key(step int64) string { return fmt.Sprint(c.name, "/", step) }

func (c *chain) content(step int64) []byte {
	sizes := [...]int{100, 30_000, 100, 1<<20 + 1}
	return ledgetest.Content(c.key(step), sizes[step%int64(len(sizes))])
}

func (c *chain) step(s *ledgetest.Server) error {
	response, err := s.HTTP.Post(c.url(s), "", nil)
	if err != nil {
		return err
	}
	if response.Body.Close(); response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	bucket, step := s.Bucket(chainsBucket), c.done.Load()+1
	if err := errors.Join(bucket.Put(c.key(step), c.content(step)), bucket.Delete(c.key(step-1))); err != nil {
		return err
	}
	c.done.Store(step)
	return nil
}

// audit checks that a restored store has the chain as of one moment, with at least so many steps.
func (c *chain) audit(t *testing.T, s *ledgetest.Server, least int64) {
	var found struct {
		Durable, KV      int64
		Integrity, Token string
	}
	must(t, json.Unmarshal([]byte(s.Expect(c.url(s), http.StatusOK, "").Body), &found))
	var newest int64
	bucket := s.Bucket(chainsBucket)
	for key := range bucket.Sizes() {
		if number, ours := strings.CutPrefix(key, c.name+"/"); ours {
			step, err := strconv.ParseInt(number, 10, 64)
			must(t, err)
			if got, err := bucket.Get(key); err != nil || !bytes.Equal(got, c.content(step)) || step < found.Durable-1 {
				t.Errorf("%s: read %d bytes at step %d (error: %v)", key, len(got), found.Durable, err)
			}
			newest = max(newest, step)
		}
	}
	if found.Integrity != "ok" || found.Token != chainsToken || newest < least || found.KV < newest || found.Durable < found.KV {
		t.Errorf("%s: found %+v and object %d, where %d steps were done before the backup", c.name, found, newest, least)
	}
}

// whileWriting runs work once every chain is moving. It returns how far each had come by then.
func whileWriting(t *testing.T, s *ledgetest.Server, chains []*chain, work func()) (before []int64) {
	var stop atomic.Bool
	var writers sync.WaitGroup
	defer writers.Wait()
	defer stop.Store(true)
	for _, c := range chains {
		writers.Go(func() {
			for !stop.Load() {
				if err := c.step(s); err != nil {
					t.Errorf("%s: %v", c.name, err)
					return
				}
			}
		})
	}
	for _, c := range chains {
		enough := c.done.Load() + 3
		ledgetest.Eventually(t, c.name+" to move", func() bool { return c.done.Load() >= enough || t.Failed() })
		before = append(before, c.done.Load())
	}
	work()
	return before
}
