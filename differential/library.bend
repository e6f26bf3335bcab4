# Values that generated programs keep in cells. NAME makes one from a U32 and NAME.sum hashes it.
type Couple is Data:
  Couple{a: U32, b: U32}

type Triple is Data:
  Triple{a: U32, b: U32, c: U32}

type Mixed is Data:
  Mixed{weight: F32, count: Nat}

type Chain is Data:
  End{}
  Link{value: U32, next: Chain}

def word(seed: U32) -> U32:
  seed

def word.sum(value: U32) -> U32:
  value

# Magnitudes differ, so the order of additions matters.
def float(+seed: U32) -> F32:
  F32.mul(F32.sub(U32.to_f32(U32.shrn(seed, U32.to_nat(U32.and(seed, 7)))), 9000000.0), 0.000000003)

# A NaN's bits are outside the promise.
def float.sum(+value: F32) -> U32:
  T.either(F32.is_eq(value, value), F32.bits(value), 1)

def wide(seed: U32) -> Nat:
  Nat.mul(U32.to_nat(seed), 3n)

def wide.sum(+value: Nat) -> U32:
  U32.add(U32.from_nat(value), U32.from_nat(Nat.div(value, 1024n)))

def couple(+seed: U32) -> Couple:
  Couple{seed, U32.mul(seed, 5)}

def couple.sum(value: Couple) -> U32:
  match value:
    case Couple{a, b}:
      U32.xor(a, U32.mul(b, 3))

def triple(+seed: U32) -> Triple:
  Triple{seed, U32.mul(seed, 7), U32.not(seed)}

def triple.sum(value: Triple) -> U32:
  match value:
    case Triple{a, b, c}:
      U32.add(U32.xor(a, U32.mul(b, 3)), U32.shl(c))

def mixed(+seed: U32) -> Mixed:
  Mixed{float(seed), wide(seed)}

def mixed.sum(value: Mixed) -> U32:
  match value:
    case Mixed{weight, count}:
      U32.add(F32.bits(weight), wide.sum(count))

def chain(+seed: U32) -> Chain:
  Link{seed, Link{U32.not(seed), End{}}}

def chain.sum(value: Chain) -> U32:
  match value:
    case End{}:
      0
    case Link{head, next}:
      head

# Enough arithmetic for simd-leaves to think a leaf worth its while.
def stir(+seed: U32) -> U32:
  T.mix(T.mix(T.mix(T.mix(T.mix(T.mix(seed, 1), seed), 2), seed), 3), seed)

# No tail call, so whoever calls it is a segment.
def deep(n: Nat, +seed: U32) -> U32:
  match n:
    case 0n:
      seed
    case 1n+rest:
      T.mix(deep(rest, seed), seed)
