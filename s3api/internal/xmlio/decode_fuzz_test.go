package xmlio

import (
	"io"
	"testing"
)

func FuzzWhatDecodesSurvivesBeingWrittenAgain(f *testing.F) {
	f.Add([]byte("\uFEFF<?xml version=\"1.0\"?>\r\n<!-- c --><s3:R xmlns:s3=\"x\"><s3:K>a&amp;&#13;<![CDATA[<]]></s3:K></s3:R>"))
	f.Add([]byte("\xff\xfe<\x00R\x00/\x00>\x00"))
	f.Add([]byte(`<!DOCTYPE R [<!ENTITY e "x">]><R><K>&e;</K></R>`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second struct{ K string }
		if Decode(data, "R", &first) != nil {
			return
		}
		w := NewWriter("R")
		w.Text("K", first.K)
		again, err := io.ReadAll(w.Response().Body)
		if err == nil {
			err = Decode(again, "R", &second)
		}
		if err != nil || first != second {
			t.Errorf("%q became %q, %v", first.K, second.K, err)
		}
	})
}
