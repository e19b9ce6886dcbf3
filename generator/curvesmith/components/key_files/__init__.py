"""Keys in DER, as SubjectPublicKeyInfo, PKCS #8 and SEC 1, for a curve that has an object identifier."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from random import Random
from typing import Annotated

from curvesmith.algorithms.values import Point
from curvesmith.algorithms.words import are_equal, are_zero, clear_if, mask_of
from curvesmith.components.comb import FixedBase
from curvesmith.components.component import CurveComponent, Library
from curvesmith.components.eddsa import Eddsa
from curvesmith.components.harness import Answer
from curvesmith.components.key_files import layouts
from curvesmith.components.key_files.layouts import SEQUENCE, Layouts
from curvesmith.components.key_files.matching import (
    Found,
    KeyBytes,
    Matching,
    Pattern,
    SecretBytes,
    header_bytes,
    is_one_value,
)
from curvesmith.components.points import Points
from curvesmith.components.scalars import Scalars
from curvesmith.components.xdh import Xdh
from curvesmith.derive.shapes import TwistedEdwards
from curvesmith.errors import RefusalError
from curvesmith.language import (
    Byte,
    Bytes,
    Constant,
    Flag,
    Int,
    Out,
    Secret,
    Size,
    Sized,
    Slice,
    Unit,
    blank,
    export,
    procedure,
    zeros,
)
from curvesmith.language.module import Module
from curvesmith.plan import Choice, CurvePlan
from curvesmith_verify.reference import der, eddsa, protocols

PublicDer = Annotated[Slice[Byte], Sized(lambda owner: owner.public_bytes)]
Pkcs8 = Annotated[Slice[Byte], Sized(lambda owner: owner.pkcs8_bytes)]
Sec1 = Annotated[Slice[Byte], Sized(lambda owner: owner.sec1_bytes)]

_KEY_USAGE = bytes.fromhex("a00d300b0603551d0f310403020080")  # the attributes that Windows writes


class KeyFiles(CurveComponent):
    topic = "Keys in DER"
    unit = Unit("key_files", "Keys in DER. Each has one of a few layouts, which are compared with it whole.")

    def __init__(self, library: Library, found: Layouts) -> None:
        super().__init__(library)
        self._public = [Pattern(f"PUBLIC_{i}", each) for i, each in enumerate(found.public)]
        self._pkcs8 = [Pattern(f"PKCS8_{i}", each, takes_attributes=True) for i, each in enumerate(found.pkcs8)]
        self._sec1 = [Pattern(f"SEC1_{i}", each) for i, each in enumerate(found.sec1)]
        self.secret_bytes, self.key_bytes = found.pkcs8[0].secret_bytes, found.public[0].key_bytes
        self._matching, self._oid = (
            Matching(self.secret_bytes, self.key_bytes, not found.sec1),
            self.plan.preferences.oid,
        )
        self.public_bytes = Constant("PUBLIC_KEY_DER_BYTES", self._public[0].whole_bytes, is_public=True)
        self.pkcs8_bytes = Constant("PKCS8_BYTES", self._pkcs8[0].whole_bytes, is_public=True)

    def timed_lengths(self) -> Sequence[int]:
        sizes = (each.whole_bytes for each in (*self._pkcs8, *self._sec1))
        return sorted({0, 1, 130, 400, *sizes})

    @abstractmethod
    def is_pair(self, found: Secret[Found]) -> Secret[Flag]:
        """Whether the secret is a valid one, and the key is its own if there is one."""

    def _private_answers(self, secret: bytes, valid: Sequence[bytes], others: Sequence[bytes]) -> Iterator[Answer]:
        usual = valid[0]
        changed = (usual[:i] + bytes([usual[i] ^ 1]) + usual[i + 1 :] for i in (0, 1, 5, 12, usual.index(secret) - 1))
        for data in (b"", usual[:-1], usual + b"\0", b"\x30\x82\0" + usual[1:], *changed, *others):
            yield Answer(self.private_key_from_der, (data,), (bytes(len(secret)),), -1)
        yield from (Answer(self.private_key_from_der, (each,), (secret,)) for each in valid)

    @procedure(name="write_{name}")
    def write(
        self, name: str, pattern: Pattern, out: Out[Secret[Bytes]], secret: Secret[Bytes], key: Secret[Bytes]
    ) -> None:
        layout, end = pattern.layout, len(pattern.start) + pattern.layout.secret_bytes
        out[: len(pattern.start)] = pattern.start
        if layout.secret_bytes:
            out[len(pattern.start) : end] = secret
        if layout.middle:
            out[end:][: len(layout.middle)] = pattern.middle
        if layout.key_bytes:
            out[end + len(layout.middle) :][: layout.key_bytes] = key

    @export(results=("k",), in_="=private_key_to_pkcs8")
    def private_key_from_der(self, in_: Secret[Bytes]) -> tuple[Secret[SecretBytes], Secret[Int]]:
        """Reads PKCS #8{" or SEC 1" * bool(self._sec1)} that is not encrypted, and names the curve as {self._oid}.
        Fails, with k set to zeros, for anything else, for a secret that is not valid, and for a public key that is not
        its own.
        """
        found, start = zeros(Found), header_bytes(len(in_))
        if start == 0:
            return zeros(SecretBytes), -1
        for pattern in self._pkcs8 + self._sec1:
            middle = pattern.middle if pattern.layout.middle else pattern.head[:0]
            self._matching.attempt(
                found,
                in_[start:][: len(in_) - start],
                pattern.head,
                middle,
                pattern.layout.key_bytes,
                pattern.takes_attributes,
            )
        fails = (found.is_matched & is_one_value(in_, SEQUENCE) & self.is_pair(found)) ^ 1
        clear_if(fails, found.secret)
        return found.secret, -Int(fails)


class PointKeyFiles(KeyFiles):
    """For ECDSA and ECDH."""

    def __init__(self, library: Library) -> None:
        g, oid = library.g, library.plan.preferences.oid or ""
        super().__init__(library, layouts.of_points(oid, g.scalar_bytes, (g.point_bytes, g.compressed_bytes)))
        self._scalars, self._points, self._base = library[Scalars], library[Points], library[FixedBase]
        self.sec1_bytes = Constant("SEC1_BYTES", self._sec1[0].whole_bytes, is_public=True)

    @classmethod
    def choose(cls, plan: CurvePlan) -> Choice | None:
        if not plan.preferences.oid:
            return None
        if plan.curve.genus > 1 or plan.curve.field.degree > 1:
            raise RefusalError(
                "keys in DER are defined only for elliptic curves, over a field with no `extension`", "oid"
            )
        return Choice() if plan.curve.shape.is_weierstrass and plan.find(Scalars) else None

    def declare(self, module: Module) -> None:
        module.publish(self.public_key_to_der, self.public_key_from_der)
        module.publish(self.private_key_to_pkcs8, self.private_key_to_sec1, self.private_key_from_der)

    def answers(self) -> Iterator[Answer]:
        library, files, size = self.reference, der.Keys(self._oid or "", False), self.reference.scalar_bytes
        point = library.mul(library.generator, k := Random(9).randrange(1, library.order))
        secret, key, short, nothing = (
            k.to_bytes(size),
            library.encode(point),
            library.compress(point),
            library.encode(None),
        )
        yield Answer(self.public_key_to_der, (nothing,), (bytes(self.public_bytes),), 0)
        yield Answer(self.public_key_to_der, (key,), (files.public(key),), self.public_bytes)
        others = map(
            files.public, (nothing, key[:-1], b"\5" + key[1:], *map(library.encode, library.outside_subgroup()))
        )
        for data in (b"", files.public(key) + b"\0", der.Keys("1.2.3.4", False).public(key), *others):
            yield Answer(self.public_key_from_der, (data,), (nothing,), -1)
        yield from (Answer(self.public_key_from_der, (files.public(each),), (key,)) for each in (key, short))
        for function, data in (
            (self.private_key_to_pkcs8, files.pkcs8(secret, key)),
            (self.private_key_to_sec1, files.sec1(secret, key)),
        ):
            yield Answer(function, (library.order.to_bytes(size),), (bytes(len(data)),), 0)
            yield Answer(function, (secret,), (data,), len(data))
        valid = [files.pkcs8(secret, each, names) for each in (key, short, b"") for names in (False, True)]
        valid += [files.pkcs8(secret, key, attributes=_KEY_USAGE), *(files.sec1(secret, x) for x in (key, short, b""))]
        wrong = library.curve.negate(point)
        refused = [files.sec1(each.to_bytes(size)) for each in (0, library.order)] + [files.sec1(secret, key, False)]
        refused += [
            files.pkcs8(secret, each) for each in (library.encode(wrong), library.compress(wrong), bytes(len(key)))
        ]
        yield from self._private_answers(secret, valid, [*refused, files.pkcs8(secret, key, attributes=b"\xa0\x01")])

    @procedure()
    def is_pair(self, found: Secret[Found]) -> Secret[Flag]:
        """Whether the secret is from 1 to the order minus 1, and the key is its own if there is one."""
        _, is_reduced = self._scalars.decode(found.secret)
        p = self._base.point_mul_base(found.secret)
        whole, _ = self._points.encoding.encode(p)
        compressed, _ = self._points.encoding.encode_compressed(p)
        is_own = are_equal(found.key, whole) | (
            are_equal(found.key, compressed) & are_zero(found.key[len(compressed) :])
        )
        return is_reduced & (self.g.is_identity(p) ^ 1) & (is_own | found.has_key ^ 1)

    @procedure(name="write_pair_{name}")
    def write_pair(self, name: str, pattern: Pattern, out: Out[Secret[Bytes]], k: Secret[SecretBytes]) -> Secret[Size]:
        secret = self._scalars.encode(self._scalars.reduce(k))
        key, _ = self._points.encoding.encode(self._base.point_mul_base(secret))
        self.write(name, pattern, out, secret, key)
        fails = are_zero(secret)
        clear_if(fails, out[: pattern.whole_bytes])
        return Size(~mask_of(fails) & pattern.whole_bytes)

    @export()
    def public_key_to_der(self, key: Point) -> tuple[PublicDer, Size]:
        """Writes a SubjectPublicKeyInfo, and returns its length. For the identity it writes zeros, and returns 0."""
        if self.g.is_identity(key):
            return zeros(PublicDer), 0
        out = blank(PublicDer)
        encoding, _ = self._points.encoding.encode(key)
        self.write("public", self._public[0], out, encoding, encoding)
        return out, self.public_bytes

    @export(results=("key",), in_="=public_key_to_der")
    def public_key_from_der(self, in_: Bytes) -> tuple[Point, Int]:
        """Fails, with key set to the identity, unless the len bytes are a SubjectPublicKeyInfo that names the curve as
        {self._oid}, with a point of the subgroup in either form.
        """
        for pattern in self._public:
            if len(in_) == pattern.whole_bytes and are_equal(in_, pattern.start):
                return self._points.decode(in_[len(pattern.start) :][: pattern.layout.key_bytes])
        return self.g.identity(), -1

    @export()
    def private_key_to_pkcs8(self, k: Secret[SecretBytes]) -> tuple[Secret[Pkcs8], Secret[Size]]:
        """Writes k with its public key, not encrypted, and returns the length. For a multiple of the order it writes
        zeros, and returns 0.
        """
        out = blank(Pkcs8)
        length = self.write_pair("pkcs8", self._pkcs8[0], out, k)
        return out, length

    @export()
    def private_key_to_sec1(self, k: Secret[SecretBytes]) -> tuple[Secret[Sec1], Secret[Size]]:
        """The same as an ECPrivateKey."""
        out = blank(Sec1)
        length = self.write_pair("sec1", self._sec1[0], out, k)
        return out, length


class ByteKeyFiles(KeyFiles):
    """For EdDSA and RFC 7748."""

    def __init__(self, library: Library) -> None:
        self._eddsa = library[Eddsa] if library.plan.find(Eddsa) else None
        size = self._eddsa.key_bytes if self._eddsa else library.f.bytes
        super().__init__(library, layouts.of_bytes(library.plan.preferences.oid or "", size))
        self._user = "EdDSA" if self._eddsa else "P_xdh"

    @classmethod
    def choose(cls, plan: CurvePlan) -> Choice | None:
        if not plan.preferences.oid or plan.curve.shape.is_weierstrass:
            return None
        owner = Eddsa if isinstance(plan.curve.shape, TwistedEdwards) else Xdh
        if obstacle := owner.obstacle(plan):
            raise RefusalError(f"keys in DER are those of `{owner.feature}` here, which {obstacle}", "oid")
        return Choice() if plan.find(owner) else None

    def declare(self, module: Module) -> None:
        module.publish(
            self.public_key_to_der, self.public_key_from_der, self.private_key_to_pkcs8, self.private_key_from_der
        )

    def answers(self) -> Iterator[Answer]:
        library, files, size = self.reference, der.Keys(self._oid or "", True), int(self.key_bytes)
        secret, scheme = Random(9).randbytes(size), self._eddsa and eddsa.Eddsa(library)
        key = scheme.expand(secret)[2] if scheme else protocols.xdh(library, secret, self.library[Xdh].base_u.value)
        yield Answer(self.public_key_to_der, (key,), (files.public(key),), self.public_bytes)
        others = [*map(scheme.encode, (None, *library.outside_subgroup())), b"\xff" * size] if scheme else []
        for data in (b"", der.Keys("1.2.3.4", True).public(key), *map(files.public, (key[1:], key + b"\0", *others))):
            yield Answer(self.public_key_from_der, (data,), (bytes(size),), -1)
        yield Answer(self.public_key_from_der, (files.public(key),), (key,))
        yield Answer(self.private_key_to_pkcs8, (secret,), (files.pkcs8(secret),), self.pkcs8_bytes)
        valid = [files.pkcs8(secret, each, attributes=more) for each in (b"", key) for more in (b"", _KEY_USAGE)]
        yield from self._private_answers(secret, valid, [files.pkcs8(secret, bytes(size)), files.pkcs8(secret[1:])])

    @procedure()
    def is_pair(self, found: Secret[Found]) -> Secret[Flag]:
        """Whether the key is the secret's own, if there is one."""
        if not self._eddsa:
            key = self.library[Xdh].public_key(found.secret)
            return are_equal(found.key, key) | found.has_key ^ 1
        pair, is_usable = self._eddsa.expand(found.secret)
        return is_usable & (are_equal(found.key, pair.key) | found.has_key ^ 1)

    @export(key="peer")
    def public_key_to_der(self, key: KeyBytes) -> tuple[PublicDer, Size]:
        """Writes the key of {self._user} as a SubjectPublicKeyInfo, and returns its length."""
        out = blank(PublicDer)
        self.write("public", self._public[0], out, key, key)
        return out, self.public_bytes

    @export(results=("key",), in_="=public_key_to_der")
    def public_key_from_der(self, in_: Bytes) -> tuple[KeyBytes, Int]:
        """Fails, with key set to zeros, unless the len bytes are a SubjectPublicKeyInfo for {self._oid}.
        {"Its key must be a point of the subgroup other than the identity." * bool(self._eddsa)}
        """
        pattern, key = self._public[0], blank(KeyBytes)
        if len(in_) != pattern.whole_bytes or not are_equal(in_, pattern.start):
            return zeros(KeyBytes), -1
        key[:] = in_[len(pattern.start) :]
        if self._eddsa:
            p, is_point = self._eddsa.codec.read(key)
            if not is_point or self.g.is_identity(p):
                return zeros(KeyBytes), -1
        return key, 0

    @export(k="seed")
    def private_key_to_pkcs8(self, k: Secret[SecretBytes]) -> tuple[Secret[Pkcs8], Size]:
        """Writes the secret of {self._user}, not encrypted, and returns the length."""
        out = blank(Pkcs8)
        self.write("pkcs8", self._pkcs8[0], out, k, k)
        return out, self.pkcs8_bytes
