package xmlio

import "github.com/ledgestore/ledge/internal/checksum"

// Checksum writes a sum in the element named for its algorithm, if it has one.
func (w *Writer) Checksum(sum checksum.Sum) {
	if sum.Algorithm != checksum.None {
		w.Text("Checksum"+sum.Algorithm.String(), sum.String())
	}
}

// ObjectChecksum writes the checksum of a whole object, and how it was made.
func (w *Writer) ObjectChecksum(sum checksum.Sum) {
	if sum.Algorithm != checksum.None {
		w.Checksum(sum)
		w.Text("ChecksumType", sum.Type())
	}
}

// ChecksumKind writes what listings say of a checksum, if there is one.
func (w *Writer) ChecksumKind(algorithm checksum.Algorithm, composite bool) {
	if algorithm != checksum.None {
		w.Text("ChecksumAlgorithm", algorithm.String())
		w.Text("ChecksumType", checksum.TypeName(composite))
	}
}
