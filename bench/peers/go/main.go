// Our modules and their rivals in Go, as functions of contestant.h. A process has room for one Go runtime, so they
// share a library. Each call from C costs them all the same, which is well under a microsecond.
package main

// #include <stdint.h>
import "C"

import (
	"crypto/ecdh"
	"math/big"
	"unsafe"

	gnark "github.com/consensys/gnark-crypto/ecc/bls12-381"

	g1 "ours/BLS12-381-G1"
	x25519 "ours/Curve25519"
	p256 "ours/P-256"
	secp256k1 "ours/secp256k1"
)

const scalarBytes, g1Bytes = 32, 48

var lastPoint []byte

//export prepare
func prepare(point *C.uint8_t) C.int {
	lastPoint = C.GoBytes(unsafe.Pointer(point), 1+2*g1Bytes)
	return 0
}

func bytesAt[T any](start *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(start)), scalarBytes)
}

// A contestant's first call comes just after its own call of prepare.
func kept(own *[]byte) []byte {
	if *own == nil {
		*own = lastPoint[:1+2*scalarBytes]
	}
	return *own
}

// The x of the point, as RFC 7748 writes it.
func keptU(own *[]byte) []byte {
	if *own == nil {
		for i := scalarBytes; i > 0; i-- {
			*own = append(*own, lastPoint[i])
		}
	}
	return *own
}

func answer(out *C.uint8_t, shared []byte, err error) C.int {
	if err != nil {
		return 0
	}
	copy(bytesAt(out), shared)
	return 1
}

var secp256k1Peer, p256Peer, x25519Peer []byte

//export our_secp256k1
func our_secp256k1(out, k *C.uint8_t, _ C.int) C.int {
	shared, err := secp256k1.ECDH(bytesAt(k), kept(&secp256k1Peer))
	return answer(out, shared, err)
}

//export our_p256
func our_p256(out, k *C.uint8_t, _ C.int) C.int {
	shared, err := p256.ECDH(bytesAt(k), kept(&p256Peer))
	return answer(out, shared, err)
}

//export our_x25519
func our_x25519(out, k *C.uint8_t, _ C.int) C.int {
	shared, err := x25519.XDH(bytesAt(k), keptU(&x25519Peer))
	return answer(out, shared, err)
}

var standardKeys = map[ecdh.Curve]*ecdh.PrivateKey{}

// Making a private key works out its public one too. So a call that is timed takes the last key again.
func standardExchange(curve ecdh.Curve, out, k *C.uint8_t, peer []byte, isChecked C.int) C.int {
	if isChecked != 0 {
		standardKeys[curve], _ = curve.NewPrivateKey(bytesAt(k))
	}
	public, _ := curve.NewPublicKey(peer)
	shared, err := standardKeys[curve].ECDH(public)
	return answer(out, shared, err)
}

//export standard_p256
func standard_p256(out, k *C.uint8_t, isChecked C.int) C.int {
	return standardExchange(ecdh.P256(), out, k, kept(&p256Peer), isChecked)
}

//export standard_x25519
func standard_x25519(out, k *C.uint8_t, isChecked C.int) C.int {
	return standardExchange(ecdh.X25519(), out, k, keptU(&x25519Peer), isChecked)
}

var ourG1 *g1.Point

//export our_g1
func our_g1(out, k *C.uint8_t, isChecked C.int) C.int {
	if ourG1 == nil {
		ourG1, _ = new(g1.Point).SetBytes(lastPoint)
	}
	var scalar g1.Scalar
	var product g1.Point
	_, err := scalar.SetBytes(bytesAt(k))
	if product.ScalarMult(&scalar, ourG1); isChecked != 0 {
		return answer(out, product.Bytes()[1:], err)
	}
	return answer(out, bytesAt(&product), err)
}

var gnarkG1 *gnark.G1Jac

// It is not constant-time.
//
//export gnark_g1
func gnark_g1(out, k *C.uint8_t, isChecked C.int) C.int {
	var affine gnark.G1Affine
	if gnarkG1 == nil {
		affine.X.SetBytes(lastPoint[1:][:g1Bytes])
		affine.Y.SetBytes(lastPoint[1+g1Bytes:])
		gnarkG1 = new(gnark.G1Jac).FromAffine(&affine)
	}
	var product gnark.G1Jac
	if product.ScalarMultiplication(gnarkG1, new(big.Int).SetBytes(bytesAt(k))); isChecked != 0 {
		x := affine.FromJacobian(&product).X.Bytes()
		return answer(out, x[:], nil)
	}
	return answer(out, bytesAt(&product), nil)
}

func main() {}
