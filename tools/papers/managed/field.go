// The field on math/big. As with Java's BigInteger, a value never changes, and each operation allocates its result.
// package.py adds `modulus`, the curve's formulas, and `value` to the type Fe. A nil value is 0.

package low

import "math/big"

type bigInt = big.Int

var bigZero = new(big.Int)

func bigOf(digits string) *big.Int {
	value, _ := new(big.Int).SetString(digits, 10)
	return value
}

func (a *Fe) get() *big.Int {
	if a.value == nil {
		return bigZero
	}
	return a.value
}

func bigMul(a, b *big.Int) *big.Int {
	return new(big.Int).Mod(new(big.Int).Mul(a, b), modulus)
}

func bigSquare(a *big.Int) *big.Int {
	return bigMul(a, a)
}

// By a small factor, which needs no division.
func bigScale(factor int64, a *big.Int) *big.Int {
	r := new(big.Int).Mul(a, big.NewInt(factor))
	for r.Cmp(modulus) >= 0 {
		r.Sub(r, modulus)
	}
	return r
}

func bigAdd(a, b *big.Int) *big.Int {
	r := new(big.Int).Add(a, b)
	if r.Cmp(modulus) >= 0 {
		r.Sub(r, modulus)
	}
	return r
}

func bigSub(a, b *big.Int) *big.Int {
	r := new(big.Int).Sub(a, b)
	if r.Sign() < 0 {
		r.Add(r, modulus)
	}
	return r
}

func feInvert(r, a *Fe) {
	r.value = new(big.Int).ModInverse(a.get(), modulus)
}

func feEncode(out *[FieldBytes]byte, a *Fe) {
	a.get().FillBytes(out[:])
}

func feTakeIf(flag word, a, b *Fe) {
	a.value = choose(flag != 0, b.value, a.value)
}

func entryLookup[Entry any](r *Entry, table []Entry, _, index word) {
	*r = table[index]
}
