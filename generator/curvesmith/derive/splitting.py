"""Chooses the images of a point over which a scalar is split."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from curvesmith.derive.constructions import Construction, construct_bases, shortest
from curvesmith.derive.endomorphism import Endomorphism
from curvesmith.derive.lattice import Lattice

MAX_DIMENSION = 8
_NAMES = {False: ("phi", "chi"), True: ("psi", "rho")}


@dataclass(frozen=True)
class Image:
    """Map number `map` applied to image number `source`. Image 0 is the point itself."""

    label: str
    eigenvalue: int
    map: int = -1
    source: int = -1


@dataclass(frozen=True)
class Splitting:
    maps: dict[str, Endomorphism]
    images: tuple[Image, ...]
    constructions: tuple[Construction, ...]

    @cached_property
    def kept(self) -> Construction:
        return shortest(self.constructions)

    @property
    def lattice(self) -> Lattice:
        """A basis of the full lattice."""
        return self.kept.tightened

    @property
    def dimension(self) -> int:
        return len(self.images)

    @property
    def eigenvalues(self) -> tuple[int, ...]:
        return tuple(image.eigenvalue for image in self.images)

    def map_of(self, image: int) -> str:
        """The name of the map that gives this image from its source."""
        return list(self.maps)[self.images[image].map]


def split_over(order: int, candidates: Sequence[Endomorphism], most: int = MAX_DIMENSION) -> Splitting:
    """Takes each map in turn if it makes the sub-scalars shorter, in up to `most` dimensions."""
    best = Splitting({}, (Image("P", 1),), construct_bases(order, [1], []))
    for candidate in candidates:
        is_new = not {candidate.eigenvalue, order - candidate.eigenvalue}.intersection(best.eigenvalues)
        if candidate.rank > 1 and is_new:
            wider = _extended(order, best, candidate, most)
            if wider and _is_worthwhile(best, wider):
                best = wider
    return best


def _extended(order: int, base: Splitting, candidate: Endomorphism, most: int) -> Splitting | None:
    fitting = min(candidate.rank, min(most, MAX_DIMENSION) // base.dimension)
    if fitting < 2:
        return None
    # Shares and pairs halve the images. In degree 3 or 5, Frobenius has only 2 or 4 independent powers anyway.
    powers = 1 << (fitting.bit_length() - 1)
    name = next(each for each in _NAMES[candidate.morphism.frobenius] if each not in base.maps)
    images = list(base.images)
    for source in range(base.dimension * (powers - 1)):
        eigenvalue = images[source].eigenvalue * candidate.eigenvalue % order
        images.append(Image(f"{name}({images[source].label})", eigenvalue, len(base.maps), source))
    maps = {**base.maps, name: candidate}
    constructions = construct_bases(order, [image.eigenvalue for image in images], list(maps.values()))
    return Splitting(maps, tuple(images), constructions)


def _is_worthwhile(narrow: Splitting, wide: Splitting) -> bool:
    """A map that depends on the others leaves the bound about where it was; a good one halves its length."""
    return 4 * wide.lattice.babai_bound.bit_length() <= 3 * narrow.lattice.babai_bound.bit_length()
