package gateway

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/notify"
)

func TestEventRulesThroughTheAdminAPI(t *testing.T) {
	t.Parallel()
	var heard logbook
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		must(heard.Write(must(io.ReadAll(r.Body))))
		w.WriteHeader(http.StatusNotFound)
	}))
	t.Cleanup(hook.Close)
	config := testConfig(t)
	config.AllowNet = []string{"127.0.0.1"}
	root, ctx := start(t, config), t.Context()
	alice := root.as(adminapi.KeySpec{User: "alice"})
	alice.expect(alice.signed("PUT", "", "/hers", ""), 200, "")
	created := []string{"s3:ObjectCreated:*"}
	rule := adminapi.EventRule{ID: "a/b c", Webhook: hook.URL, Events: created}

	t.Run("a rule is replaced, purged and removed", func(t *testing.T) {
		must(alice.admin.AddEventRule(ctx, "hers", rule))
		secret := must(alice.admin.EventSecret(ctx, "hers", rule.ID))
		token := alice.target.AccessKey + ":" + alice.target.SecretKey
		alice.expect(alice.adminRequest("PUT", adminapi.Prefix+"/buckets/hers/object?key=a", token, strings.NewReader("x")), 200, "")
		pollUntil(t, "a failure", func() bool { return strings.Contains(must(alice.admin.EventRules(ctx, "hers"))[0].LastError, "404") })
		if heard.count(`"userIdentity":{"principalId":"alice"}`) == 0 {
			t.Error("the event does not name who uploaded")
		}

		rule.Prefix = "in/"
		must(alice.admin.AddEventRule(ctx, "hers", rule))
		if rules := must(alice.admin.EventRules(ctx, "hers")); len(rules) != 1 || rules[0].Prefix != "in/" || rules[0].Backlog != 1 {
			t.Errorf("listed %+v", rules)
		}
		alice.expect(alice.signed("GET", "", "/hers?notification=", ""), 200, "<Id>a/b c</Id><Queue>arn:ledge:webhook:::"+hook.URL)
		if must(alice.admin.EventSecret(ctx, "hers", rule.ID)) != secret {
			t.Error("the secret changed with the filter")
		}
		if purge := must(alice.admin.PurgeEvents(ctx, "hers", rule.ID)); purge.Discarded != 1 {
			t.Errorf("got %+v", purge)
		}
		must(alice.admin.RemoveEventRule(ctx, "hers", rule.ID))
		_, err := alice.admin.RemoveEventRule(ctx, "hers", rule.ID)
		refused(t, err, 404, rule.ID)
	})

	t.Run("a key needs the right", func(t *testing.T) {
		must(alice.admin.AddEventRule(ctx, "hers", rule))
		for _, stranger := range []adminapi.KeySpec{{User: "bob"}, {User: "alice", ReadOnly: true}} {
			client := root.as(stranger).admin
			_, adding := client.AddEventRule(ctx, "hers", rule)
			_, reading := client.EventSecret(ctx, "hers", rule.ID)
			_, purging := client.PurgeEvents(ctx, "hers", rule.ID)
			_, removing := client.RemoveEventRule(ctx, "hers", rule.ID)
			for _, err := range []error{adding, reading, purging, removing} {
				refused(t, err, 403, "s3:PutBucketNotification")
			}
		}
		_, err := root.as(adminapi.KeySpec{User: "bob"}).admin.EventRules(ctx, "hers")
		refused(t, err, 403, "s3:GetBucketNotification")
		_, err = alice.admin.AddEventRule(ctx, "hers", adminapi.EventRule{Script: "any", Events: created})
		refused(t, err, 403, "only the root key")
	})

	t.Run("a wrong rule is named", func(t *testing.T) {
		for want, wrong := range map[string]adminapi.EventRule{
			"either":            {Events: created},
			"no script named":   {Script: "absent", Events: created},
			"http or https":     {Webhook: "example.test/hook", Events: created},
			"names no event":    {Webhook: hook.URL},
			"is not an event":   {Webhook: hook.URL, Events: []string{"s3:ObjectRestore:*"}},
			"cannot be printed": {ID: "a\x00", Webhook: hook.URL, Events: created},
		} {
			_, err := root.admin.AddEventRule(ctx, "hers", wrong)
			refused(t, err, 400, want)
		}
		var err error
		for i := 0; i <= notify.MaxRules && err == nil; i++ {
			_, err = root.admin.AddEventRule(ctx, "hers", adminapi.EventRule{ID: fmt.Sprint(i), Webhook: hook.URL, Events: created})
		}
		refused(t, err, 400, "100 rules")
	})
}

func TestAScriptThatGetsEventsIsNotDeleted(t *testing.T) {
	c := startCaller(t)
	c.do("POST /buckets", `{"name":"files"}`, 200, "")
	c.do("PUT /scripts/thumbnails/source", `{"source":"export default { fetch: () => new Response() }"}`, 200, "")
	c.do("POST /buckets/files/events", `{"id":"new","script":"thumbnails","events":["s3:ObjectCreated:*"]}`, 200, "")
	c.do("DELETE /scripts/thumbnails", "", 409, "events of bucket files")
	c.do("DELETE /buckets/files/events/new", "", 200, "")
	c.do("DELETE /scripts/thumbnails", "", 200, "")
}
