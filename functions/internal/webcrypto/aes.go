package webcrypto

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	constant "crypto/subtle"
	"math/big"
	"slices"
)

const fullTagBytes = 16

func newAES(p dictionary, k *key) cipher.Block {
	block, err := aes.NewCipher(k.secret())
	p.check(operationError, err)
	return block
}

// undecryptable is the one error for bad ciphertext, which tells nothing of why.
func (a *api) undecryptable() any {
	return a.fail(operationError, "decryption failed: the data, the key or a parameter is wrong")
}

func (d dictionary) block(name string) []byte {
	data := d.data(name)
	if len(data) != aes.BlockSize {
		panic(d.fail(operationError, "the %s must be %d bytes long, not %d", name, aes.BlockSize, len(data)))
	}
	return data
}

func newGCM(p dictionary, k *key) (gcm cipher.AEAD, iv []byte, tagBytes int) {
	iv, tagBits := p.data("iv"), p.numberOr("tagLength", 8*fullTagBytes)
	if !slices.Contains([]int{32, 64, 96, 104, 112, 120, 128}, tagBits) {
		panic(p.fail(operationError, "the tagLength must be 32, 64, 96, 104, 112, 120 or 128, not %d", tagBits))
	}
	gcm, err := cipher.NewGCMWithNonceSize(newAES(p, k), len(iv))
	p.check(operationError, err)
	return gcm, iv, tagBits / 8
}

func encryptGCM(p dictionary, k *key, data []byte) []byte {
	gcm, iv, tagBytes := newGCM(p, k)
	return gcm.Seal(nil, iv, data, p.optionalData("additionalData"))[:len(data)+tagBytes]
}

func decryptGCM(p dictionary, k *key, data []byte) []byte {
	gcm, iv, tagBytes := newGCM(p, k)
	additional, size := p.optionalData("additionalData"), len(data)-tagBytes
	if size < 0 {
		panic(p.undecryptable())
	}
	if tagBytes == fullTagBytes {
		plain, err := gcm.Open(nil, iv, data, additional)
		if err != nil {
			panic(p.undecryptable())
		}
		return plain
	}
	// Go cannot open every length of tag. Sealing applies the same key stream,
	// so one seal recovers the text and another yields the tag that it should have.
	plain := gcm.Seal(nil, iv, data[:size], nil)[:size]
	if constant.ConstantTimeCompare(gcm.Seal(nil, iv, plain, additional)[size:len(data)], data[size:]) != 1 {
		panic(p.undecryptable())
	}
	return plain
}

func encryptCBC(p dictionary, k *key, data []byte) []byte {
	mode := cipher.NewCBCEncrypter(newAES(p, k), p.block("iv"))
	padding := aes.BlockSize - len(data)%aes.BlockSize
	out := slices.Concat(data, bytes.Repeat([]byte{byte(padding)}, padding))
	p.inPieces(out, func(piece []byte) { mode.CryptBlocks(piece, piece) })
	return out
}

func decryptCBC(p dictionary, k *key, data []byte) []byte {
	mode := cipher.NewCBCDecrypter(newAES(p, k), p.block("iv"))
	if len(data) == 0 || len(data)%aes.BlockSize != 0 {
		panic(p.undecryptable())
	}
	out := bytes.Clone(data)
	p.inPieces(out, func(piece []byte) { mode.CryptBlocks(piece, piece) })

	last := out[len(out)-aes.BlockSize:]
	padding := last[aes.BlockSize-1]
	valid := constant.ConstantTimeLessOrEq(1, int(padding)) & constant.ConstantTimeLessOrEq(int(padding), aes.BlockSize)
	for i, b := range last {
		isText := constant.ConstantTimeLessOrEq(int(padding), aes.BlockSize-1-i)
		valid &= isText | constant.ConstantTimeByteEq(b, padding)
	}
	if valid != 1 {
		panic(p.undecryptable())
	}
	return out[:len(out)-int(padding)]
}

// cipherCTR counts in the last "length" bits of the counter block only, where
// Go would carry into the rest. So the data is split where the count wraps.
func cipherCTR(p dictionary, k *key, data []byte) []byte {
	counter, bits := new(big.Int).SetBytes(p.block("counter")), p.number("length")
	if bits < 1 || bits > 8*aes.BlockSize {
		panic(p.fail(operationError, "the counter's length must be from 1 to 128 bits, not %d", bits))
	}
	period := new(big.Int).Lsh(big.NewInt(1), uint(bits))
	blocks := big.NewInt(int64((len(data) + aes.BlockSize - 1) / aes.BlockSize))
	if blocks.Cmp(period) > 0 {
		panic(p.fail(operationError, "a counter of %d bits would repeat within %d bytes", bits, len(data)))
	}
	count := new(big.Int).Mod(counter, period)
	split := len(data)
	if left := new(big.Int).Sub(period, count); left.Cmp(blocks) < 0 {
		split = int(left.Int64()) * aes.BlockSize
	}
	block, out := newAES(p, k), bytes.Clone(data)
	for _, part := range [][]byte{out[:split], out[split:]} {
		stream := cipher.NewCTR(block, counter.FillBytes(make([]byte, aes.BlockSize)))
		p.inPieces(part, func(piece []byte) { stream.XORKeyStream(piece, piece) })
		counter = new(big.Int).Sub(counter, count)
	}
	return out
}
