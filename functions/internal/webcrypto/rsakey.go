package webcrypto

import (
	"crypto/rsa"
	"math/big"
)

// One operation with a key cannot pause, so the size of a key bounds its time.
const (
	minRSABits        = 1024
	maxRSAPrivateBits = 4096
	maxRSAPublicBits  = 16384
	maxExponentBits   = 31

	// primeRounds of Miller-Rabin are ample for candidates drawn at random, and
	// a Baillie-PSW test follows them.
	primeRounds = 7
)

func checkModulus(p dictionary, exception string, bits, limit int) {
	if bits < minRSABits || bits > limit {
		panic(p.fail(exception, "the RSA modulus must have from %d to %d bits, not %d", minRSABits, limit, bits))
	}
}

func exponent(p dictionary, exception string, e *big.Int) int {
	if e.BitLen() < 2 || e.BitLen() > maxExponentBits || e.Bit(0) == 0 {
		panic(p.fail(exception, "the public exponent must be odd, at least 3 and below 2^%d", maxExponentBits))
	}
	return int(e.Int64())
}

func adoptRSA(p dictionary, k *key) {
	public, limit := materialAs[*rsa.PublicKey](p, k), maxRSAPublicBits
	if private, ok := k.material.(*rsa.PrivateKey); ok {
		if limit = maxRSAPrivateBits; len(private.Primes) != 2 {
			panic(p.fail(notSupported, "an RSA key must have two primes"))
		}
	}
	checkModulus(p, dataError, public.N.BitLen(), limit)
	exponent(p, dataError, big.NewInt(int64(public.E)))
	k.hash = p.hash()
}

func parseRSA(p, jwk dictionary) any {
	jwk.expect("kty", "RSA")
	integer := func(name string, bits int) *big.Int {
		return new(big.Int).SetBytes(jwk.decode(name, bits/8+1)) // some encoders add a zero for the sign
	}
	public := rsa.PublicKey{N: integer("n", maxRSAPublicBits), E: exponent(p, dataError, integer("e", maxRSAPublicBits))}
	if jwk.optional("d") == nil {
		return &public
	}
	checkModulus(p, dataError, public.N.BitLen(), maxRSAPrivateBits)
	return newRSA(p, dataError, public, integer("d", maxRSAPrivateBits), integer("p", maxRSAPrivateBits), integer("q", maxRSAPrivateBits))
}

func newRSA(p dictionary, exception string, public rsa.PublicKey, d *big.Int, primes ...*big.Int) *rsa.PrivateKey {
	private := &rsa.PrivateKey{PublicKey: public, D: d, Primes: primes}
	private.Precompute()
	p.check(exception, private.Validate())
	return private
}

// generateRSA finds its own primes because rsa.GenerateKey can take seconds,
// with nowhere to put a checkpoint, and knows only one exponent.
func generateRSA(p dictionary) any {
	p.hash()
	bits, e := p.number("modulusLength"), new(big.Int).SetBytes(p.data("publicExponent"))
	checkModulus(p, operationError, bits, maxRSAPrivateBits)
	public, one := rsa.PublicKey{E: exponent(p, operationError, e)}, big.NewInt(1)

	first, second := p.prime((bits+1)/2, e), p.prime(bits/2, e)
	public.N = new(big.Int).Mul(first, second)
	x, y := new(big.Int).Sub(first, one), new(big.Int).Sub(second, one)
	lcm := new(big.Int).Mul(x, y)
	lcm.Div(lcm, new(big.Int).GCD(nil, nil, x, y))
	return newRSA(p, operationError, public, new(big.Int).ModInverse(e, lcm), first, second)
}

// prime returns a random prime that e can be an exponent for. Its top two bits
// are set, so that the product of two is never a bit short.
func (a *api) prime(bits int, e *big.Int) *big.Int {
	one := big.NewInt(1)
	for {
		a.checkpoint()
		n := new(big.Int).SetBytes(random((bits + 7) / 8))
		n.Rsh(n, uint(-bits&7)).SetBit(n, bits-1, 1).SetBit(n, bits-2, 1).SetBit(n, 0, 1)
		if new(big.Int).GCD(nil, nil, new(big.Int).Sub(n, one), e).Cmp(one) == 0 && n.ProbablyPrime(primeRounds) {
			return n
		}
	}
}
