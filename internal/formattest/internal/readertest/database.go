package readertest

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
)

const pageBytes = 4096

// DurableObject is what an object has stored.
type DurableObject struct {
	ID          string // as keys spell it
	Name        string
	AlarmMillis uint64
	File        []byte
}

// ClassNamespace returns the namespace of a script's class, as keys spell it.
func (s *Store) ClassNamespace(script, class string) (string, error) {
	var record struct {
		Namespaces []struct {
			Class string
			ID    uint64 `json:",string"`
		}
	}
	err := json.Unmarshal(s.Pairs["F"+script].Value, &record)
	for _, namespace := range record.Namespaces {
		if namespace.Class == class {
			return u64(namespace.ID), nil
		}
	}
	return "", errors.Join(err, errors.New("the script has no such class"))
}

// D1 returns the database with a name.
func (s *Store) D1(name string) (DurableObject, error) {
	var record struct {
		Namespace uint64 `json:",string"`
	}
	if err := json.Unmarshal(s.Pairs["Qd"+string(s.Pairs["Qn"+name].Value)].Value, &record); err != nil {
		return DurableObject{}, err
	}
	return s.DurableObject(u64(record.Namespace) + string(make([]byte, 32)))
}

// DurableObject returns the object with an id.
func (s *Store) DurableObject(id string) (DurableObject, error) {
	head := s.value("Ph" + id)
	size, alarm, _, _ := head.uint(), head.uint(), head.uint(), head.uint()
	object := DurableObject{ID: id, Name: head.text(), AlarmMillis: alarm}
	for n := range uint32(size) {
		place := string(binary.BigEndian.AppendUint32([]byte(id), n))
		stored, ok := s.Pairs["Ps"+place]
		if !ok || string(s.Pairs["Pc"+id].Value) != "\x01" {
			stored, ok = s.Pairs["Pp"+place]
		}
		page := make([]byte, pageBytes)
		if len(stored.Value) > 0 {
			page = unsnappy(stored.Value)
		}
		if !ok || len(page) != pageBytes {
			return object, fmt.Errorf("page %d is missing or damaged", n)
		}
		object.File = append(object.File, page...)
	}
	return object, head.end()
}

// unsnappy decodes a Snappy block that is too short for offsets of four bytes, or returns nil.
func unsnappy(block []byte) (out []byte) {
	_, n := binary.Uvarint(block)
	in := bytes.NewBuffer(block[max(n, 0):])
	little := func(size int) int {
		return int(binary.LittleEndian.Uint32(append(bytes.Clone(in.Next(size)), 0, 0, 0, 0)))
	}
	for in.Len() > 0 {
		tag := little(1)
		length, offset := tag>>2+1, 0
		switch tag & 3 {
		case 0:
			if length > 60 {
				length = little(length-60) + 1
			}
			out = append(out, in.Next(length)...)
			continue
		case 1:
			length, offset = tag>>2&7+4, tag>>5<<8|little(1)
		case 2:
			offset = little(2)
		}
		if offset == 0 || offset > len(out) {
			return nil
		}
		for range length {
			out = append(out, out[len(out)-offset])
		}
	}
	return out
}
