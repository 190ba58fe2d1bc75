package readertest

import (
	"encoding/json"
	"errors"
)

// Script is the live version of a script.
type Script struct {
	Code    string
	Secrets map[string]string
	Assets  map[string]string // by path
	Crons   []string
}

// Script recovers a script.
func (s *Store) Script(name string) (Script, error) {
	var record struct {
		Code, Assets string
		Size         int
		Crons        []string
		Bindings     []struct {
			Name, Type string
			Sealed     []byte
		}
	}
	if err := json.Unmarshal(s.Pairs["F"+name].Value, &record); err != nil {
		return Script{}, err
	}
	var code []byte
	for _, key := range s.Keys("G" + record.Code) {
		code = append(code, s.Pairs[key].Value...)
	}
	assets, err := s.assets(name, record.Assets)
	script := Script{Code: string(code[:record.Size]), Secrets: map[string]string{}, Assets: assets, Crons: record.Crons}
	for _, b := range record.Bindings {
		if b.Type == "secret_text" {
			plain, failure := s.Unseal(b.Sealed, "F"+name+"/"+b.Name)
			script.Secrets[b.Name], err = string(plain), errors.Join(err, failure)
		}
	}
	return script, err
}

func (s *Store) assets(script, id string) (map[string]string, error) {
	var manifest struct {
		Files map[string]struct{ Hash string }
	}
	data, err := s.asset("Am" + script + "/" + id)
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}
	files := map[string]string{}
	for path, file := range manifest.Files {
		data, failure := s.asset("Af" + script + "/" + file.Hash)
		files[path], err = string(data), errors.Join(err, failure)
	}
	return files, err
}

func (s *Store) asset(key string) (data []byte, err error) {
	var record struct{ Blob uint64 }
	if err := json.Unmarshal(s.Pairs[key].Value, &record); err != nil {
		return nil, err
	}
	pieces, err := s.blob(record.Blob)
	for _, p := range pieces {
		data = append(data, p.bytes...)
	}
	return data, err
}
