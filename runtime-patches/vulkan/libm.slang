// The libm
// ========
//
// Vulkan's own sin may be wrong in its 12th bit, and its pow is undefined below zero. Bend's host
// computes in double and rounds once to F32. These do the same in wide floats, so they give the
// same bits on every device, and the host's unless a result is within 2^-50 of a tie.

BendoptWide bendopt_one() { return {1ull << 63, 0, false}; }
BendoptWide bendopt_half_pi() { return {0xC90FDAA22168C235ull, 0, false}; }
BendoptWide bendopt_ln_2() { return {0xB17217F7D1CF79ACull, -1, false}; }
BendoptWide bendopt_log2_e() { return {0xB8AA3B295C17F0BCull, 0, false}; }
BendoptWide bendopt_log10_2() { return {0x9A209A84FBCFF799ull, -2, false}; }

// Powers past 512 either way, far outside F32, count as 512.
BendoptWide bendopt_wide_exp2(BendoptWide power) {
  i64 fixed = power.exponent < 9 ? i64(bendopt_fixed(power, 53)) : 1ll << 62;
  if (power.is_negative) fixed = -fixed;
  BendoptWide rest = bendopt_times(bendopt_wide(u64(fixed) << 11, -1, false), bendopt_ln_2());
  return bendopt_scaled(bendopt_taylor<0, 1>(rest), i32(fixed >> 53));
}

BendoptWide bendopt_wide_exp(f32 x) {
  return bendopt_wide_exp2(bendopt_times(bendopt_widen(x), bendopt_log2_e()));
}

// Of |x| = m * 2^power, with m near 1: ln m = 2 atanh((m - 1) / (m + 1)).
BendoptWide bendopt_wide_log2(f32 x) {
  BendoptParts parts = bendopt_unpack(x);
  i32 halved = i32(parts.digits > 0xB504F3), one = 0x800000 << halved, m = i32(parts.digits);
  BendoptWide z = bendopt_over(bendopt_wide_of_int(m - one), bendopt_wide_of_int(m + one));
  BendoptWide atanh = bendopt_times(z, bendopt_odd_series<11>(bendopt_times(z, z)));
  return bendopt_plus(bendopt_wide_of_int(parts.exponent + halved),
                      bendopt_times(bendopt_scaled(atanh, 1), bendopt_log2_e()));
}

f32 bendopt_exp(f32 x) { return bendopt_is_nan(x) ? x : bendopt_narrow(bendopt_wide_exp(x)); }

f32 bendopt_logarithm(f32 x, BendoptWide of_two) {
  if (bendopt_magnitude(x) == 0) return asfloat(BENDOPT_SIGN | BENDOPT_INFINITY);
  if (asuint(x) >= BENDOPT_INFINITY) return asuint(x) == BENDOPT_INFINITY ? x : asfloat(BENDOPT_NAN);
  return bendopt_narrow(bendopt_times(bendopt_wide_log2(x), of_two));
}

f32 bendopt_log(f32 x) { return bendopt_logarithm(x, bendopt_ln_2()); }
f32 bendopt_log2(f32 x) { return bendopt_logarithm(x, bendopt_one()); }
f32 bendopt_log10(f32 x) { return bendopt_logarithm(x, bendopt_log10_2()); }

// The special cases are those of C11, F.10.4.4.
f32 bendopt_pow(f32 x, f32 y) {
  u32 base = bendopt_magnitude(x), power = bendopt_magnitude(y);
  if (power == 0 || asuint(x) == BENDOPT_ONE) return 1.0f;
  if (max(base, power) > BENDOPT_INFINITY) return asfloat(BENDOPT_NAN);
  bool is_whole = asuint(bendopt_trunc(y)) == asuint(y);
  bool is_odd = is_whole && power < 0x4B800000 && u32(asfloat(power)) % 2 == 1;
  u32 sign = is_odd ? bendopt_sign(x) : 0;
  if (!bendopt_is_ordinary(x))
    return asfloat(sign | ((base == 0) == (bendopt_sign(y) != 0) ? BENDOPT_INFINITY : 0));
  if (bendopt_sign(x) != 0 && !is_whole) return asfloat(BENDOPT_NAN);
  BendoptWide result = bendopt_wide_exp2(bendopt_times(bendopt_widen(y), bendopt_wide_log2(x)));
  return bendopt_narrow(bendopt_signed(result, sign != 0));
}

u32 bendopt_two_over_pi_word(i32 i) {
  u64 pair = i < 2   ? 0xA2F9836E4E441529ull
             : i < 4 ? 0xFC2757D1F534DDC0ull
             : i < 6 ? 0xDB6295993C439041ull
                     : 0xFE5163ABDEBBC561ull;
  return i < 0 ? 0 : u32(i % 2 == 0 ? pair >> 32 : pair);
}

// The 32 bits of 2/pi that end at binary place `place`.
u32 bendopt_two_over_pi(i32 place) {
  u64 pair = u64(bendopt_two_over_pi_word(place / 32 - 1)) << 32;
  return u32((pair | bendopt_two_over_pi_word(place / 32)) >> (32 - place % 32));
}

// sin(x + quarters * pi/2). Only the bits of 2/pi that give |x| * 2/pi modulo 4 are multiplied
// (Payne and Hanek), so large angles are as exact as small ones.
BendoptWide bendopt_wide_sin(f32 x, u32 quarters) {
  BendoptWide angle = bendopt_widen(x);
  if (angle.exponent >= -1) {
    BendoptParts parts = bendopt_unpack(x);
    i32 place = parts.exponent + 71;
    u64 turns = (u64(parts.digits * bendopt_two_over_pi(place - 64)) << 32) +
                bendopt_product(parts.digits, bendopt_two_over_pi(place - 32)) +
                bendopt_umulhi(parts.digits, bendopt_two_over_pi(place));
    if (angle.is_negative) turns = -turns;
    quarters += u32((turns + (1ull << 61)) >> 62);
    i64 rest = i64(turns << 2);
    angle = bendopt_wide(u64(rest < 0 ? -rest : rest), -1, rest < 0);
    angle = bendopt_times(angle, bendopt_half_pi());
  }
  BendoptWide square = bendopt_signed(bendopt_times(angle, angle), true), sine;
  if (quarters % 2 == 0)
    sine = bendopt_times(angle, bendopt_taylor<1, 2>(square));
  else
    sine = bendopt_taylor<0, 2>(square);
  return bendopt_signed(sine, sine.is_negative != ((quarters & 2) != 0));
}

f32 bendopt_of_angle(f32 x, BendoptWide result) {
  return bendopt_magnitude(x) < BENDOPT_INFINITY ? bendopt_narrow(result) : asfloat(BENDOPT_NAN);
}

f32 bendopt_sin(f32 x) { return bendopt_of_angle(x, bendopt_wide_sin(x, 0)); }
f32 bendopt_cos(f32 x) { return bendopt_of_angle(x, bendopt_wide_sin(x, 1)); }
f32 bendopt_tan(f32 x) {
  return bendopt_of_angle(x, bendopt_over(bendopt_wide_sin(x, 0), bendopt_wide_sin(x, 1)));
}

// The angle is first folded to within pi/8 of zero.
f32 bendopt_wide_atan2(BendoptWide y, BendoptWide x) {
  bool is_steep = bendopt_is_smaller(x, y) && y.digits != 0;
  BendoptWide rise = bendopt_signed(is_steep ? x : y, false);
  BendoptWide run = bendopt_signed(is_steep ? y : x, false);
  if (run.digits == 0) run = bendopt_one();
  bool is_diagonal = bendopt_is_smaller(run, bendopt_times(rise, bendopt_widen(2.4142137f)));
  BendoptWide z = bendopt_over(is_diagonal ? bendopt_minus(rise, run) : rise,
                               is_diagonal ? bendopt_plus(rise, run) : run);
  BendoptWide square = bendopt_signed(bendopt_times(z, z), true);
  BendoptWide angle = bendopt_times(z, bendopt_odd_series<20>(square));
  if (is_diagonal) angle = bendopt_plus(bendopt_scaled(bendopt_half_pi(), -1), angle);
  if (is_steep) angle = bendopt_minus(bendopt_half_pi(), angle);
  if (x.is_negative) angle = bendopt_minus(bendopt_scaled(bendopt_half_pi(), 1), angle);
  return bendopt_narrow(bendopt_signed(angle, y.is_negative));
}

// An infinity must dwarf every finite number.
BendoptWide bendopt_widen_far(f32 x) {
  return bendopt_scaled(bendopt_widen(x), bendopt_magnitude(x) == BENDOPT_INFINITY ? 1000 : 0);
}

f32 bendopt_atan2(f32 y, f32 x) {
  if (bendopt_is_nan(y) || bendopt_is_nan(x)) return asfloat(BENDOPT_NAN);
  return bendopt_wide_atan2(bendopt_widen_far(y), bendopt_widen_far(x));
}

f32 bendopt_atan(f32 x) { return bendopt_atan2(x, 1.0f); }

BendoptWide bendopt_other_leg(BendoptWide leg) {
  return bendopt_wide_sqrt(bendopt_minus(bendopt_one(), bendopt_times(leg, leg)));
}

f32 bendopt_asin(f32 x) {
  if (bendopt_magnitude(x) > BENDOPT_ONE) return asfloat(BENDOPT_NAN);
  return bendopt_wide_atan2(bendopt_widen(x), bendopt_other_leg(bendopt_widen(x)));
}

f32 bendopt_acos(f32 x) {
  if (bendopt_magnitude(x) > BENDOPT_ONE) return asfloat(BENDOPT_NAN);
  return bendopt_wide_atan2(bendopt_other_leg(bendopt_widen(x)), bendopt_widen(x));
}

BendoptWide bendopt_wide_sinh(f32 x) {
  BendoptWide wide = bendopt_widen(x);
  if (wide.exponent < 0)
    return bendopt_times(wide, bendopt_taylor<1, 2>(bendopt_times(wide, wide)));
  BendoptWide power = bendopt_wide_exp(x);
  return bendopt_scaled(bendopt_minus(power, bendopt_over(bendopt_one(), power)), -1);
}

BendoptWide bendopt_wide_cosh(f32 x) {
  BendoptWide power = bendopt_wide_exp(x);
  return bendopt_scaled(bendopt_plus(power, bendopt_over(bendopt_one(), power)), -1);
}

f32 bendopt_sinh(f32 x) { return bendopt_is_nan(x) ? x : bendopt_narrow(bendopt_wide_sinh(x)); }
f32 bendopt_cosh(f32 x) { return bendopt_is_nan(x) ? x : bendopt_narrow(bendopt_wide_cosh(x)); }
f32 bendopt_tanh(f32 x) {
  if (bendopt_is_nan(x)) return x;
  return bendopt_narrow(bendopt_over(bendopt_wide_sinh(x), bendopt_wide_cosh(x)));
}
