package readertest

type matrix [][]byte

// times multiplies in GF(2^8), modulo x^8 + x^4 + x^3 + x^2 + 1.
func times(a, b byte) (product byte) {
	for ; b != 0; b >>= 1 {
		product ^= a * (b & 1)
		a = a<<1 ^ 0x1d*(a>>7)
	}
	return product
}

func power(a byte, n int) byte {
	result := byte(1)
	for range n {
		result = times(result, a)
	}
	return result
}

// addScaled adds factor times from to sum.
func addScaled(sum, from []byte, factor byte) {
	var products [256]byte
	for i := range products {
		products[i] = times(byte(i), factor)
	}
	for i, b := range from {
		sum[i] ^= products[b]
	}
}

func (m matrix) times(other matrix) matrix {
	product := make(matrix, len(m))
	for r, row := range m {
		product[r] = make([]byte, len(other[0]))
		for c, factor := range row {
			addScaled(product[r], other[c], factor)
		}
	}
	return product
}

// inverse is Gauss-Jordan elimination. Any k rows of a coding matrix have one.
func (m matrix) inverse() matrix {
	k := len(m)
	work := make(matrix, k)
	for r := range work {
		work[r] = make([]byte, 2*k)
		copy(work[r], m[r])
		work[r][k+r] = 1
	}
	for c := range k {
		pivot := c
		for work[pivot][c] == 0 {
			pivot++
		}
		unit := make([]byte, 2*k)
		addScaled(unit, work[pivot], power(work[pivot][c], 254))
		work[pivot] = work[c]
		for _, row := range work {
			addScaled(row, unit, row[c])
		}
		work[c] = unit
	}
	for r := range work {
		work[r] = work[r][k:]
	}
	return work
}

func codingMatrix(k, shards int) matrix {
	v := make(matrix, shards)
	for r := range v {
		for c := range k {
			v[r] = append(v[r], power(byte(r), c))
		}
	}
	return v.times(v[:k].inverse())
}
