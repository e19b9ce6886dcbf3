"""The steps of RFC 9496: section 4 where a = -1, and section 5 where a = 1."""

from abc import ABC, abstractmethod

from curvesmith.algorithms.ratios import Ratios, Twist, even_root
from curvesmith.algorithms.values import Fe
from curvesmith.algorithms.words import take_limbs_if
from curvesmith.derive.field import Fq
from curvesmith.language import Flag, Secret, Struct, Unit, procedure, shared

UNIT = Unit("ristretto", "The group of prime order of RFC 9496, in constant time. The steps have the RFC's names.")


class Ristretto(Struct):
    """An element of the group of RFC 9496. One element has many forms, so do not compare their bytes."""

    is_public = True
    x: Fe
    y: Fe
    z: Fe
    t: Fe


class Construction(ABC):
    unit = UNIT
    title: str
    scale: int  # the group's generator is this multiple of the curve's

    def __init__(self, ratios: Ratios, d: Fq, twist: Fq, twist_name: str) -> None:
        self.f, self._ratios, self._twist = ratios.f, ratios, Twist(ratios, twist, twist_name)
        self.d = self.f.named("D", d)

    @procedure()
    def absolute(self, a: Secret[Fe]) -> Secret[Fe]:
        return self.f.with_sign(0, a)

    @procedure()
    def sqrt_ratio_m1(self, u: Secret[Fe], v: Secret[Fe]) -> tuple[Secret[Fe], Secret[Flag]]:
        root, was_square = self._ratios.fe_root_of_ratio(u, v)
        return self.absolute(self._twist.root(root, was_square)), was_square

    @procedure()
    def from_products(self, w0: Secret[Fe], w1: Secret[Fe], w2: Secret[Fe], w3: Secret[Fe]) -> Secret[Ristretto]:
        """r = (w0 / w1, w2 / w3)."""
        return Ristretto(x=w0 * w3, y=w2 * w1, z=w1 * w3, t=w0 * w2)

    @abstractmethod
    def coordinates(self, s: Secret[Fe]) -> tuple[Secret[Fe], Secret[Fe], Secret[Flag]]:
        """Returns 0 if s encodes no element."""

    @abstractmethod
    def encoding(self, p: Secret[Ristretto]) -> Secret[Fe]: ...

    @abstractmethod
    def ristretto_map(self, t: Secret[Fe]) -> Secret[Ristretto]: ...

    @abstractmethod
    def are_equal(self, p: Secret[Ristretto], q: Secret[Ristretto]) -> Secret[Flag]: ...


class CofactorEight(Construction):
    title, scale = "ristretto255's construction", 1

    def __init__(self, ratios: Ratios, d: Fq) -> None:
        numbers, named = ratios.f.numbers, ratios.f.named
        super().__init__(ratios, d, i := even_root(numbers, numbers(-1)), "SQRT_M1")
        self._sqrt_m1, self._sqrt_ad_minus_one = (
            named("SQRT_M1", i),
            named("SQRT_AD_MINUS_ONE", -even_root(numbers, -d - 1)),
        )
        self._invsqrt_a_minus_d = named("INVSQRT_A_MINUS_D", even_root(numbers, 1 / (-1 - d)))
        self._one_minus_d_sq, self._d_minus_one_sq = (
            named("ONE_MINUS_D_SQ", 1 - d * d),
            named("D_MINUS_ONE_SQ", (d - 1) ** 2),
        )

    @procedure(results=("x", "y"))
    def coordinates(self, s: Secret[Fe]) -> tuple[Secret[Fe], Secret[Fe], Secret[Flag]]:
        """Returns 0 if s encodes no element."""
        f = self.f
        ss, one = s**2, f.one()
        u1, u2 = one - ss, one + ss
        u2_sqr = u2**2
        v = -(self.d * u1**2) - u2_sqr
        invsqrt, was_square = self.sqrt_ratio_m1(one, v * u2_sqr)
        den_x = invsqrt * u2
        x, y = self.absolute((s + s) * den_x), u1 * invsqrt * den_x * v
        is_negative = f.sign_of(x * y)
        return x, y, was_square & (is_negative ^ 1) & (f.is_zero(y) ^ 1)

    @procedure()
    def encoding(self, p: Secret[Ristretto]) -> Secret[Fe]:
        f = self.f
        u1, u2 = (p.z + p.y) * (p.z - p.y), p.x * p.y
        invsqrt, _ = self.sqrt_ratio_m1(f.one(), u1 * u2**2)
        den1, den_inv = invsqrt * u1, invsqrt * u2
        z_inv = den1 * den_inv * p.t
        rotate, x, y = f.sign_of(p.t * z_inv), p.x, p.y
        take_limbs_if(rotate, x, p.y * self._sqrt_m1)
        take_limbs_if(rotate, y, p.x * self._sqrt_m1)
        take_limbs_if(rotate, den_inv, den1 * self._invsqrt_a_minus_d)
        y = f.negate_if(f.sign_of(x * z_inv), y)
        return self.absolute(den_inv * (p.z - y))

    @shared(keeps_frame=True)
    def ristretto_map(self, t: Secret[Fe]) -> Secret[Ristretto]:
        r, one = self._sqrt_m1 * t**2, self.f.one()
        v = -(one + r * self.d) * (r + self.d)
        s, was_square = self.sqrt_ratio_m1((r + one) * self._one_minus_d_sq, v)
        c = -one
        take_limbs_if(was_square ^ 1, s, -self.absolute(s * t))
        take_limbs_if(was_square ^ 1, c, r)
        n, ss = c * (r - one) * self._d_minus_one_sq - v, s**2
        return self.from_products((s + s) * v, n * self._sqrt_ad_minus_one, one - ss, one + ss)

    @procedure(name="are_one_element")
    def are_equal(self, p: Secret[Ristretto], q: Secret[Ristretto]) -> Secret[Flag]:
        is_same = self.f.is_zero(p.x * q.y - p.y * q.x)
        return is_same | self.f.is_zero(p.y * q.y - p.x * q.x)


class CofactorFour(Construction):
    title, scale = "decaf448's construction", 2

    def __init__(self, ratios: Ratios, d: Fq) -> None:
        numbers, named = ratios.f.numbers, ratios.f.named
        super().__init__(ratios, d, numbers(-1), "-1")
        root = even_root(numbers, -d)
        self._sqrt_minus_d, self._invsqrt_minus_d = named("SQRT_MINUS_D", root), named("INVSQRT_MINUS_D", 1 / root)
        self._one_minus_d, self._one_minus_two_d = named("ONE_MINUS_D", 1 - d), named("ONE_MINUS_TWO_D", 1 - 2 * d)
        self._four_d = named("FOUR_D", 4 * d)

    @procedure(results=("x", "y"))
    def coordinates(self, s: Secret[Fe]) -> tuple[Secret[Fe], Secret[Fe], Secret[Flag]]:
        """Returns 0 if s encodes no element."""
        ss, one = s**2, self.f.one()
        u1 = one + ss
        u1_sqr = u1**2
        u2 = u1_sqr - self._four_d * ss
        invsqrt, was_square = self.sqrt_ratio_m1(one, u2 * u1_sqr)
        u3 = self.absolute((s + s) * invsqrt * u1 * self._sqrt_minus_d)
        return u3 * invsqrt * u2 * self._invsqrt_minus_d, (one - ss) * invsqrt * u1, was_square

    @procedure()
    def encoding(self, p: Secret[Ristretto]) -> Secret[Fe]:
        u1 = (p.x + p.t) * (p.x - p.t)
        invsqrt, _ = self.sqrt_ratio_m1(self.f.one(), u1 * self._one_minus_d * p.x**2)
        ratio = self.absolute(invsqrt * u1 * self._sqrt_minus_d)
        u2 = self._invsqrt_minus_d * ratio * p.z - p.t
        return self.absolute(self._one_minus_d * invsqrt * p.x * u2)

    @shared(keeps_frame=True)
    def ristretto_map(self, t: Secret[Fe]) -> Secret[Ristretto]:
        r, one = -(t**2), self.f.one()
        u0 = self.d * (r - one)
        v, was_square = self.sqrt_ratio_m1(self._one_minus_two_d, (r + one) * (u0 + one) * (u0 - r))
        take_limbs_if(was_square ^ 1, v, t * v)
        s, sgn = v * (r + one), self.f.negate_if(was_square ^ 1, one)
        size, ss = self.absolute(s), s**2
        return self.from_products(size + size, ss + one, ss - one, v * s * (r - one) * self._one_minus_two_d + sgn)

    @procedure(name="are_one_element")
    def are_equal(self, p: Secret[Ristretto], q: Secret[Ristretto]) -> Secret[Flag]:
        return self.f.is_zero(p.x * q.y - p.y * q.x)
