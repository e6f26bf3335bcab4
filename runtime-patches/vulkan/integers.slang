// Integers
// ========

// Vulkan leaves the remainder of a negative number undefined.
i32 bendopt_remainder(i32 a, i32 b) { return a - a / b * b; }
i64 bendopt_remainder(i64 a, i64 b) { return a - a / b * b; }

// In some kernels NVIDIA's driver 580 makes a huge number of the 64-bit `a < b ? 0 : a - b`, which
// is Nat.sub. Matches spell that in many ways, so no such difference is seen to be of what was
// compared: `b` gets a zero known only at run time (the tables' address is a multiple of 8).
u64 bendopt_difference(u64 a, u64 b) { return a - (b + u64(u32(bendopt_arguments.tables) << 29)); }

i32 bendopt_clz(i32 x) { return 31 - i32(firstbithigh(u32(x))); }
i32 bendopt_clzll(i64 x) {
  i32 high = i32(x >> 32);
  return high != 0 ? bendopt_clz(high) : 32 + bendopt_clz(i32(x));
}

i32 bendopt_ffs(i32 x) { return i32(firstbitlow(u32(x))) + 1; }
i32 bendopt_ffsll(i64 x) { return 64 - bendopt_clzll(x & -x); }

i32 bendopt_popc(u32 x) { return i32(countbits(x)); }
i32 bendopt_popcll(u64 x) { return bendopt_popc(u32(x)) + bendopt_popc(u32(x >> 32)); }

u32 bendopt_brev(u32 x) { return reversebits(x); }

u64 bendopt_product(u32 a, u32 b) { return u64(a) * u64(b); }
u32 bendopt_umulhi(u32 a, u32 b) { return u32(bendopt_product(a, b) >> 32); }
u64 bendopt_umul64hi(u64 a, u64 b) {
  u64 first = bendopt_product(u32(a >> 32), u32(b)) + bendopt_umulhi(u32(a), u32(b));
  u64 second = bendopt_product(u32(a), u32(b >> 32)) + u32(first);
  return bendopt_product(u32(a >> 32), u32(b >> 32)) + (first >> 32) + (second >> 32);
}
