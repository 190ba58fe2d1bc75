package formattest

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/formattest/internal/readertest"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

const (
	alarmMillis = 7_000_000_000_000

	keeperSettings = `{"bindings": [
		{"name": "KEEPER", "type": "durable_object_namespace", "class_name": "Keeper"},
		{"name": "DB", "type": "d1", "id": "notes-id"}
	]}`
	keeperMigrations = `{"steps": [{"tag": "v1", "new_sqlite_classes": ["Keeper"]}]}`
	keeperScript     = `
import { DurableObject } from "cloudflare:workers";
export class Keeper extends DurableObject {
  async write() {
    await this.ctx.storage.put("kept", { n: -2, list: ["ü", null] });
    await this.ctx.storage.setAlarm(7e12);
  }
  alarm() {}
  async read() { return [await this.ctx.storage.get("kept"), await this.ctx.storage.getAlarm()]; }
}
export default {
  async fetch(request, env) {
    const keeper = env.KEEPER.getByName("first");
    if (request.method === "PUT") {
      await keeper.write();
      await env.DB.exec("CREATE TABLE notes (text); INSERT INTO notes VALUES ('a row of D1')");
    }
    return Response.json([await keeper.read(), await env.DB.prepare("SELECT text FROM notes").first("text")]);
  },
};`
	keeperAnswer = `[[{"n":-2,"list":["ü",null]},7000000000000],"a row of D1"]`
	keptValue    = "\x01\x0a\x02" + "\x01n\x04\x03" + "\x04list\x0b\x02\x02\x07\x02ü\x01\x00"
)

// Databases have an archive of their own, so that the first stays as an older ledge wrote it.
func TestFormatOfDatabases(t *testing.T) {
	t.Parallel()
	fresh := writeDatabases(t)
	if updating() {
		saveSample(t, "databases", fresh)
	}
	files := without(sample(t, "databases"), "drives/1/", "drives/2/")
	openStack(t, extract(t, files)).wantKeeper("GET")
	wantDatabasesRecovered(t, files)
	wantDatabasesRecovered(t, unpack(t, fresh))
}

func writeDatabases(t *testing.T) []byte {
	dir := t.TempDir()
	s := openStack(t, dir)
	draft := functions.Draft{Code: bundle(t, keeperScript)}
	check(t, errors.Join(json.Unmarshal([]byte(keeperSettings), &draft.Settings), json.Unmarshal([]byte(keeperMigrations), &draft.Migrations)))
	_, err := s.scripts.Databases().Ensure(t.Context(), "notes-id", "notes")
	check(t, err)
	_, err = s.scripts.Publish(t.Context(), "keeper", draft)
	check(t, err)
	s.wantKeeper("PUT")
	return pack(t, dir)
}

func (s *stack) wantKeeper(method string) {
	request := &web.Request{Method: method, Scheme: "http", Host: "keeper", Path: "/"}
	result, err := s.scripts.Run(s.t.Context(), invoke.Call{Script: "keeper", Request: request})
	check(s.t, err)
	text, err := io.ReadAll(result.Response.Body)
	check(s.t, errors.Join(err, result.Response.Close()))
	same(s.t, "what the object and the database hold", string(text), keeperAnswer)
}

func wantDatabasesRecovered(t *testing.T, files fstest.MapFS) {
	s := recoverStore(t, files)
	namespace, err := s.ClassNamespace("keeper", "Keeper")
	check(t, err)
	same(t, "the namespace's script", string(s.Pairs["C"+namespace].Value), "keeper")
	heads := s.Keys("Ph" + namespace)
	if len(heads) != 1 {
		t.Fatalf("the namespace has %d heads", len(heads))
	}
	object, err := s.DurableObject(strings.TrimPrefix(heads[0], "Ph"))
	check(t, err)
	same(t, "the name and the alarm", fmt.Sprint(object.Name, object.AlarmMillis), fmt.Sprint("first", alarmMillis))
	same(t, "the index of alarms", s.Keys("Pa"), []string{"Pa" + words(alarmMillis) + object.ID})
	wantSQLite(t, object, "_cf_KV", "kept"+keptValue)

	database, err := s.D1("notes")
	check(t, err)
	same(t, "the count of databases", s.Counter("Qc"), 1)
	wantSQLite(t, database, "CREATE TABLE notes", "a row of D1")
}

func wantSQLite(t *testing.T, object readertest.DurableObject, texts ...string) {
	const pageCountAt = 28
	if !bytes.HasPrefix(object.File, []byte("SQLite format 3\x00")) {
		t.Fatalf("the file begins %.20q", object.File)
	}
	same(t, "the size in SQLite's header", int(binary.BigEndian.Uint32(object.File[pageCountAt:]))*4096, len(object.File))
	for _, text := range texts {
		same(t, fmt.Sprintf("the file has %q", text), bytes.Contains(object.File, []byte(text)), true)
	}
}
