package cli

import "testing"

func TestEventRulesAreSpelledAsTyped(t *testing.T) {
	s := newShell(t)
	s.expect(exitMisuse, "either --script or --webhook", "event", "add", "photos")
	s.expect(exitMisuse, `not "creatd"`, "event", "add", "photos", "--script", "api", "--on", "creatd")

	s.serve()
	s.write("wrangler.toml", []byte("name = 'api'\nmain = 'api.js'\n[[r2_buckets]]\nbinding = 'B'\nbucket_name = 'photos'\n"))
	s.write("api.js", []byte(`export default { fetch() { return new Response("") } }`))
	s.expect(0, "", "deploy", s.env["HOME"])
	s.expect(0, "Rule all sends the events of photos", "event", "add", "s3://photos", "--script", "api", "--on", "deleted,s3:ObjectCreated:Copy", "--id", "all")
	s.expect(0, "script api  deleted,s3:ObjectCreated:Copy", "event", "list", "s3://photos/")
	s.expect(exitFailed, "only webhooks are signed", "event", "secret", "photos", "all")
	s.expect(0, "Removed all.", "event", "remove", "photos", "all")
}
