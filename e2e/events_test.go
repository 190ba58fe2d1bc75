package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// eventSink is a webhook that fails until it is opened, and then notes each event.
type eventSink struct {
	open atomic.Bool
	seen sync.Map
}

func (s *eventSink) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var message struct {
		Records []struct {
			EventName    string
			UserIdentity struct{ PrincipalID string }
			S3           struct{ Object struct{ Key string } }
		}
	}
	if !s.open.Load() || json.NewDecoder(r.Body).Decode(&message) != nil {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	for _, e := range message.Records {
		s.seen.Store(fmt.Sprintln(e.EventName, e.S3.Object.Key, "by", e.UserIdentity.PrincipalID), true)
	}
}

func TestEventsSurviveAKill(t *testing.T) {
	t.Parallel()
	sink := new(eventSink)
	hook := httptest.NewServer(sink)
	t.Cleanup(hook.Close)
	s := ledgetest.New(t, "http", func(s *ledgetest.Server) { s.AddFlags("--allow-net", "127.0.0.1/32") })
	b := s.NewBucket("photos")
	_, err := s.S3.PutBucketNotificationConfiguration(t.Context(), &s3.PutBucketNotificationConfigurationInput{
		Bucket: b.Name,
		NotificationConfiguration: &types.NotificationConfiguration{QueueConfigurations: []types.QueueConfiguration{{
			Id: aws.String("my/hook"), QueueArn: aws.String("arn:ledge:webhook:::" + hook.URL),
			Events: []types.Event{types.EventS3ObjectCreated, types.EventS3ObjectRemoved},
			Filter: &types.NotificationConfigurationFilter{Key: &types.S3KeyFilter{FilterRules: []types.FilterRule{{Name: "Suffix", Value: aws.String(".jpg")}}}},
		}}},
	})
	must(t, err)
	must(t, b.Put("a b/é+.jpg", []byte("x")))
	must(t, b.Put("ignored.txt", []byte("x")))
	must(t, b.PutInParts("parts.jpg", []byte("x")))
	b.PostForm("form.jpg", "image/jpeg", []byte("x"))
	_, err = s.S3.CopyObject(t.Context(), &s3.CopyObjectInput{Bucket: b.Name, Key: aws.String("copy.jpg"), CopySource: aws.String("photos/ignored.txt")})
	must(t, err)
	must(t, b.Delete("copy.jpg"))
	ledgetest.Eventually(t, "a failure", func() bool { return strings.Contains(s.Run("event", "list", "photos"), "status 503") })

	s.Kill()
	sink.open.Store(true)
	s.Start()
	ledgetest.Eventually(t, "the backlog to empty", func() bool { return strings.Contains(s.Run("event", "list", "photos", "--json"), `"backlog": 0`) })
	for _, want := range []string{
		"ObjectCreated:Put a+b/%C3%A9%2B.jpg", "ObjectCreated:CompleteMultipartUpload parts.jpg", "ObjectCreated:Post form.jpg",
		"ObjectCreated:Copy copy.jpg", "ObjectRemoved:Delete copy.jpg",
	} {
		if _, ok := sink.seen.LoadAndDelete(want + " by root\n"); !ok {
			t.Errorf("missing: %s", want)
		}
	}
	for extra := range sink.seen.Range {
		t.Errorf("unexpected: %s", extra)
	}
	if got := s.Run("event", "secret", "photos", "my/hook") + s.Run("event", "purge", "photos", "my/hook"); !strings.HasPrefix(got, "whsec_") || !strings.HasSuffix(got, "Discarded 0 events.\n") {
		t.Errorf("got %q", got)
	}
}

func TestOnlyRootSendsEventsToAScript(t *testing.T) {
	t.Parallel()
	s := ledgetest.New(t, "http")
	s.Run("key", "create", "ana", "--access-key", "ANAANAANA", "--secret-key", "ana-secret-key")
	asAna := func(o *s3.Options) {
		o.Credentials = credentials.NewStaticCredentialsProvider("ANAANAANA", "ana-secret-key", "")
	}
	b := s.Bucket("inbox")
	_, err := s.S3.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: b.Name}, asAna)
	must(t, err)
	must(t, s.Deploy("count.js", `export default { async fetch(request) {
		throw new Error("saw " + (await request.json()).Records[0].s3.object.key);
	} }`))
	s.Run("event", "add", "inbox", "--script", "count", "--on", "created", "--prefix", "in/", "--id", "count")
	must(t, b.Put("in/1", nil))
	ledgetest.Eventually(t, "the script to run", func() bool { return strings.Contains(s.Run("event", "list", "inbox"), "saw in/1") })
	if got := s.Shell(t.TempDir(), "LEDGE_ACCESS_KEY=ANAANAANA LEDGE_SECRET_KEY=ana-secret-key '"+ledgetest.Binary()+"' event list inbox"); !strings.Contains(got, "the script failed;") {
		t.Errorf("the bucket's owner sees %q", got)
	}

	got, err := s.S3.GetBucketNotificationConfiguration(t.Context(), &s3.GetBucketNotificationConfigurationInput{Bucket: b.Name}, asAna)
	must(t, err)
	putBack := func() error {
		_, err := s.S3.PutBucketNotificationConfiguration(t.Context(), &s3.PutBucketNotificationConfigurationInput{
			Bucket: b.Name, NotificationConfiguration: &types.NotificationConfiguration{LambdaFunctionConfigurations: got.LambdaFunctionConfigurations},
		}, asAna)
		return err
	}
	must(t, putBack())
	s.Run("event", "remove", "inbox", "count")
	if err := putBack(); err == nil || !strings.Contains(err.Error(), "only the root key") {
		t.Errorf("got %v", err)
	}
}
