// Floats with 64 digits, made of integers
// =======================================
//
// The libm computes in these. Doubles are optional in Vulkan, and slow on most cards.

// digits * 2^(exponent - 63). The top bit of `digits` is set, unless the number is zero.
struct BendoptWide {
  u64 digits;
  i32 exponent;
  bool is_negative;
};

static const i32 BENDOPT_ZERO_EXPONENT = -100000;

BendoptWide bendopt_wide(u64 digits, i32 exponent, bool is_negative) {
  i32 shift = bendopt_clzll(i64(digits));
  return {digits << (shift & 63), digits == 0 ? BENDOPT_ZERO_EXPONENT : exponent - shift,
          is_negative};
}

BendoptWide bendopt_wide_of_int(i32 n) { return bendopt_wide(u64(abs(n)), 63, n < 0); }

// Infinity becomes 2^128.
BendoptWide bendopt_widen(f32 x) {
  BendoptParts parts = bendopt_unpack(x);
  if (bendopt_magnitude(x) == 0) return {0, BENDOPT_ZERO_EXPONENT, bendopt_sign(x) != 0};
  return {u64(parts.digits) << 40, parts.exponent, bendopt_sign(x) != 0};
}

// The last 14 digits are noise. Rounding them off first puts an exact tie, such as 4097^2, back
// on the tie.
f32 bendopt_narrow(BendoptWide x) {
  u32 sign = x.is_negative ? BENDOPT_SIGN : 0;
  if (x.digits == 0) return asfloat(sign);
  u64 digits = (x.digits >> 14) + (x.digits >> 13 & 1);
  if (digits >> 50 != 0) return bendopt_pack(sign, 1u << 25, x.exponent + 1);
  return bendopt_pack(sign, u32(digits >> 24) | u32(u32(digits) << 8 != 0), x.exponent);
}

BendoptWide bendopt_scaled(BendoptWide x, i32 power) {
  return {x.digits, x.exponent + power, x.is_negative};
}

BendoptWide bendopt_signed(BendoptWide x, bool is_negative) {
  return {x.digits, x.exponent, is_negative};
}

// The magnitude as a fixed-point number with `places` binary places, which it must fit.
u64 bendopt_fixed(BendoptWide x, i32 places) {
  i32 shift = 63 - places - x.exponent;
  return shift < 64 ? x.digits >> (shift & 63) : 0;
}

bool bendopt_is_smaller(BendoptWide a, BendoptWide b) {
  return a.exponent != b.exponent ? a.exponent < b.exponent : a.digits < b.digits;
}

BendoptWide bendopt_plus(BendoptWide a, BendoptWide b) {
  i32 exponent = max(a.exponent, b.exponent) + 1;
  u64 x = bendopt_fixed(a, 63 - exponent), y = bendopt_fixed(b, 63 - exponent);
  u64 digits = a.is_negative == b.is_negative ? x + y : x < y ? y - x : x - y;
  return bendopt_wide(digits, exponent, digits != 0 && (x < y ? b.is_negative : a.is_negative));
}

BendoptWide bendopt_minus(BendoptWide a, BendoptWide b) {
  return bendopt_plus(a, bendopt_signed(b, !b.is_negative));
}

BendoptWide bendopt_times(BendoptWide a, BendoptWide b) {
  return bendopt_wide(bendopt_umul64hi(a.digits, b.digits), a.exponent + b.exponent + 1,
                      a.is_negative != b.is_negative);
}

// Two of Newton's steps take the hardware's estimate of a reciprocal to 60 digits.
BendoptWide bendopt_over(BendoptWide a, BendoptWide b) {
  u64 inverse = u64(u32(18014398509481984.0f / f32(u32(b.digits >> 40)))) << 32;
  [ForceUnroll] for (i32 i = 0; i < 2; i++)
    inverse = bendopt_umul64hi(inverse, (1ull << 63) - bendopt_umul64hi(b.digits, inverse)) << 2;
  return bendopt_times(a, bendopt_wide(inverse, -b.exponent, b.is_negative));
}

BendoptWide bendopt_wide_sqrt(BendoptWide x) {
  if (x.digits == 0) return x;
  BendoptWide root = bendopt_widen(bendopt_sqrt(bendopt_narrow(x)));
  [ForceUnroll] for (i32 i = 0; i < 2; i++)
    root = bendopt_scaled(bendopt_plus(root, bendopt_over(x, root)), -1);
  return root;
}

u64 bendopt_horner_step(u64 sum, u64 x, bool alternates, u64 divisor) {
  u64 coefficient = (1ull << 62) / divisor, product = bendopt_umul64hi(sum, x);
  return alternates ? coefficient - product : coefficient + product;
}

// The sum of x^k / (first + stride * k)! for |x| < 1, up to the term with 17!.
BendoptWide bendopt_taylor<let first : i32, let stride : i32>(BendoptWide x) {
  u64 fraction = bendopt_fixed(x, 64), sum = 0, factorial = 355687428096000ull;
  [ForceUnroll] for (i32 n = 17; n >= first; n--) {
    if ((n - first) % stride == 0) sum = bendopt_horner_step(sum, fraction, x.is_negative, factorial);
    factorial /= u64(max(n, 1));
  }
  return bendopt_wide(sum, 1, false);
}

// The sum of x^k / (2k + 1) for |x| < 1: the series of atan and of atanh.
BendoptWide bendopt_odd_series<let terms : i32>(BendoptWide x) {
  u64 fraction = bendopt_fixed(x, 64), sum = 0;
  [ForceUnroll] for (i32 k = terms - 1; k >= 0; k--)
    sum = bendopt_horner_step(sum, fraction, x.is_negative, u64(2 * k + 1));
  return bendopt_wide(sum, 1, false);
}
