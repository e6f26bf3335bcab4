// F32 with the CPU's bits
// =======================
//
// Vulkan rounds a sum and a product exactly, once contraction is forbidden. It only estimates a
// quotient and a square root, so these are corrected by their remainders, in integers.

static const u32 BENDOPT_SIGN = 0x80000000u;
static const u32 BENDOPT_INFINITY = 0x7F800000u;
static const u32 BENDOPT_NAN = 0x7FC00000u;
static const u32 BENDOPT_ONE = 0x3F800000u;

u32 bendopt_float_as_uint(f32 x) { return asuint(x); }
f32 bendopt_uint_as_float(u32 x) { return asfloat(x); }

u32 bendopt_sign(f32 x) { return asuint(x) & BENDOPT_SIGN; }
u32 bendopt_magnitude(f32 x) { return asuint(x) & ~BENDOPT_SIGN; }
bool bendopt_is_nan(f32 x) { return bendopt_magnitude(x) > BENDOPT_INFINITY; }
bool bendopt_is_ordinary(f32 x) { return bendopt_magnitude(x) - 1 < BENDOPT_INFINITY - 1; }

f32 bendopt_fabs(f32 x) { return asfloat(bendopt_magnitude(x)); }
f32 bendopt_negate(f32 x) { return asfloat(asuint(x) ^ BENDOPT_SIGN); }

// Neither zero, infinite nor NaN: digits * 2^(exponent - 23), with bit 23 of `digits` set.
struct BendoptParts {
  u32 digits;
  i32 exponent;
};

BendoptParts bendopt_unpack(f32 x) {
  u32 bits = bendopt_magnitude(x);
  i32 shift = max(bendopt_clz(i32(bits)) - 8, 0);
  return {(bits << shift) & 0x7FFFFF | 0x800000, max(i32(bits >> 23), 1) - 127 - shift};
}

// Rounds digits * 2^(exponent - 25) to nearest, ties to even. Bit 25 of `digits` is its highest,
// and bit 0 is set if anything was lost below it.
f32 bendopt_pack(u32 sign, u32 digits, i32 exponent) {
  u32 shift = u32(clamp(-124 - exponent, 2, 28));
  u32 rounded = (digits + (1u << (shift - 1)) - 1 + (digits >> shift & 1)) >> shift;
  u32 bits = (u32(clamp(exponent + 126, 0, 254)) << 23) + rounded;
  return asfloat(sign | min(bits, BENDOPT_INFINITY));
}

// Where the hardware flushes subnormals to zero, numbers below 2^-64 are added and compared at
// 2^64 times their size, and a product that may have been flushed is worked out in integers.
bool bendopt_are_tiny(f32 a, f32 b) {
  return bendopt_mends_subnormals && max(bendopt_magnitude(a), bendopt_magnitude(b)) < 63u << 23;
}

f32 bendopt_enlarge(f32 x) {
  if (bendopt_magnitude(x) >= 1u << 23) return asfloat(asuint(x) + (64u << 23));
  return asfloat(bendopt_sign(x) | asuint(f32(bendopt_magnitude(x)) * asfloat(42u << 23)));
}

f32 bendopt_shrink(f32 x) {
  if (bendopt_magnitude(x) >= 65u << 23) return asfloat(asuint(x) - (64u << 23));
  return asfloat(bendopt_sign(x) | u32(bendopt_fabs(x) * asfloat(212u << 23)));
}

f32 bendopt_add(f32 a, f32 b) {
  if (bendopt_are_tiny(a, b)) return bendopt_shrink(bendopt_enlarge(a) + bendopt_enlarge(b));
  return a + b;
}

f32 bendopt_subtract(f32 a, f32 b) {
  return bendopt_mends_subnormals ? bendopt_add(a, bendopt_negate(b)) : a - b;
}

f32 bendopt_multiply(f32 a, f32 b) {
  f32 product = a * b;
  if (!bendopt_mends_subnormals || abs(product) > 0.0f) return product;
  u32 x = bendopt_magnitude(a), y = bendopt_magnitude(b), sign = bendopt_sign(a) ^ bendopt_sign(b);
  if (min(x, y) == 0 || max(x, y) > BENDOPT_INFINITY) return product;
  if (max(x, y) == BENDOPT_INFINITY) return asfloat(sign | BENDOPT_INFINITY);
  BendoptParts left = bendopt_unpack(a), right = bendopt_unpack(b);
  u64 digits = bendopt_product(left.digits, right.digits << 8);
  u32 high = u32(digits >> 29), carry = high >> 26;
  return bendopt_pack(sign, high >> carry | high & 1 | u32(u32(digits) << 3 != 0),
                      left.exponent + right.exponent + i32(carry));
}

bool bendopt_less(f32 a, f32 b) {
  return bendopt_are_tiny(a, b) ? bendopt_enlarge(a) < bendopt_enlarge(b) : a < b;
}
bool bendopt_less_equal(f32 a, f32 b) { return bendopt_are_tiny(a, b) ? !bendopt_less(b, a) : a <= b; }
bool bendopt_equal(f32 a, f32 b) {
  return bendopt_are_tiny(a, b) ? bendopt_enlarge(a) == bendopt_enlarge(b) : a == b;
}
bool bendopt_not_equal(f32 a, f32 b) { return !bendopt_equal(a, b); }
bool bendopt_greater(f32 a, f32 b) { return bendopt_less(b, a); }
bool bendopt_greater_equal(f32 a, f32 b) { return bendopt_less_equal(b, a); }

f32 bendopt_divide(f32 a, f32 b) {
  u32 sign = bendopt_sign(a) ^ bendopt_sign(b), x = bendopt_magnitude(a), y = bendopt_magnitude(b);
  if ((y & 0x7FFFFF) == 0 && (y >> 23) - 1 < 253) // a constant power of two leaves only this
    return bendopt_multiply(a, asfloat(bendopt_sign(b) | (2 * BENDOPT_ONE - y)));
  if (!bendopt_is_ordinary(a) || !bendopt_is_ordinary(b)) {
    if (x == y || max(x, y) > BENDOPT_INFINITY) return asfloat(BENDOPT_NAN);
    return asfloat(sign | (x > y ? BENDOPT_INFINITY : 0));
  }
  BendoptParts top = bendopt_unpack(a), bottom = bendopt_unpack(b);
  u32 lift = u32(top.digits < bottom.digits), dividend = top.digits << lift;
  i32 divisor = i32(bottom.digits);
  f32 inverse = 1.0f / f32(divisor);
  i32 quotient = i32(f32(dividend) * inverse * 33554432.0f);
  i32 rest = i32(dividend << 25) - quotient * divisor; // wraps, but the true value is small
  i32 steps = i32(round(f32(rest) * inverse));
  rest -= steps * divisor;
  quotient += steps - i32(rest < 0);
  return bendopt_pack(sign, u32(quotient) | u32(rest != 0),
                      top.exponent - bottom.exponent - i32(lift));
}

f32 bendopt_sqrt(f32 x) {
  if (bendopt_magnitude(x) == 0 || asuint(x) == BENDOPT_INFINITY) return x;
  if (asuint(x) > BENDOPT_INFINITY) return asfloat(BENDOPT_NAN);
  BendoptParts parts = bendopt_unpack(x);
  u32 digits = parts.digits << (parts.exponent & 1);
  f32 square = f32(digits) * 134217728.0f, inverse = rsqrt(square);
  u32 root = u32(square * inverse);
  i64 rest = i64((u64(digits) << 27) - bendopt_product(root, root));
  root += u32(i32(round(f32(i32(rest >> 4)) * inverse * 8.0f)));
  i32 last = i32((digits << 27) - root * root); // wraps, as above
  return bendopt_pack(0, (root - u32(last < 0)) | u32(last != 0), parts.exponent >> 1);
}

f32 bendopt_trunc(f32 x) {
  i32 exponent = i32(bendopt_magnitude(x) >> 23) - 127;
  u32 kept = exponent < 0 ? BENDOPT_SIGN : ~(0x7FFFFFu >> min(exponent, 23));
  return asfloat(asuint(x) & kept);
}

f32 bendopt_floor(f32 x) {
  f32 whole = bendopt_trunc(x);
  return bendopt_sign(x) != 0 && asuint(whole) != asuint(x) ? whole - 1.0f : whole;
}

f32 bendopt_ceil(f32 x) { return bendopt_negate(bendopt_floor(bendopt_negate(x))); }

f32 bendopt_fmod(f32 a, f32 b) {
  u32 x = bendopt_magnitude(a), y = bendopt_magnitude(b);
  if (x >= BENDOPT_INFINITY || y > BENDOPT_INFINITY || y == 0) return asfloat(BENDOPT_NAN);
  if (x < y) return a;
  BendoptParts top = bendopt_unpack(a), bottom = bendopt_unpack(b);
  u32 rest = top.digits % bottom.digits;
  for (i32 left = top.exponent - bottom.exponent; left > 0; left -= 8)
    rest = (rest << min(left, 8)) % bottom.digits;
  if (rest == 0) return asfloat(bendopt_sign(a));
  i32 shift = bendopt_clz(i32(rest)) - 8;
  return bendopt_pack(bendopt_sign(a), rest << (shift + 2), bottom.exponent - shift);
}

// The host's trial of the hardware (subnormals.h): two operands, then room for four results.
[shader("compute")] [numthreads(128, 1, 1)]
void bendopt_try_subnormals() {
  u64 words = bendopt_argument_u64(0);
  f32 tiny = asfloat(bendopt_load_u32(words)), factor = asfloat(bendopt_load_u32(words + 4));
  bendopt_store_u32x4(words + 16, u32x4(asuint(tiny + tiny), asuint(tiny * factor),
                                        u32(tiny > 0.0f), u32(tiny == 0.0f)));
}
