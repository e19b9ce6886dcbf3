// Subjects for timer.go: single operations of math/big at each size of Tables 4 and 5.

package main

import (
	"fmt"
	"math/big"
	"math/rand"
)

var sample = []byte{0}
var kept *big.Int

var subjects = func() (all []subject) {
	random := rand.New(rand.NewSource(1))
	for _, bits := range []int{192, 269, 256, 358, 384, 538} {
		top := new(big.Int).Lsh(big.NewInt(1), uint(bits-1))
		modulus := new(big.Int).Add(top, new(big.Int).Rand(random, top))
		a, b := new(big.Int).Rand(random, modulus), new(big.Int).Rand(random, modulus)
		product := new(big.Int).Mul(a, b)
		add := func(name string, run func([]byte)) {
			all = append(all, subject{fmt.Sprint(name, "/", bits), run, func() []byte { return kept.Bytes() }})
		}
		add("product", func([]byte) { kept = new(big.Int).Mul(a, b) })
		add("reduction", func([]byte) { kept = new(big.Int).Mod(product, modulus) })
		add("both", func([]byte) { kept = new(big.Int).Mod(new(big.Int).Mul(a, b), modulus) })
		add("allocation", func([]byte) { kept = new(big.Int).Set(a) })
	}
	return all
}()
