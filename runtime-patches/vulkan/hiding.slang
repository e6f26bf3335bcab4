// Hiding from the driver's optimizer
// ==================================
//
// NVIDIA's driver 580 gets two things wrong once it recognises them. Each is mixed with a zero that
// is known only at run time, which costs little: with a constant that is done outside every loop.

// The tables' address is a multiple of 8.
u32 bendopt_unknown_zero() { return u32(bendopt_arguments.tables) << 29; }

// It rounds float arithmetic on constants in another way than the hardware does. So no float is
// made of a constant: not from its bits, and not by conversion.
u32 bendopt_hidden(u32 x) { return x + bendopt_unknown_zero(); }
i32 bendopt_hidden(i32 x) { return x + i32(bendopt_unknown_zero()); }
u64 bendopt_hidden(u64 x) { return x + u64(bendopt_unknown_zero()); }
i64 bendopt_hidden(i64 x) { return x + i64(bendopt_unknown_zero()); }

// In some kernels its 64-bit `a < b ? 0 : a - b`, which is Nat.sub, gives a huge number. Matches
// spell that in many ways, so no such difference is seen to be of what was compared.
u64 bendopt_difference(u64 a, u64 b) { return a - bendopt_hidden(b); }
