// The symbolic machine that proves the contract: it must accept what is true of every value, and
// nothing else.
#include <string.h>

#include "contract/machine.h"
#include "support/support.h"

static const char PRELUDE[] =
    "typedef unsigned long long u64; typedef unsigned u32; typedef unsigned char u8;\n"
    "u64 bendopt_any(void); void* bendopt_memory(void);\n"
    "void bendopt_assume(_Bool), bendopt_expect(_Bool), outside(void);\n"
    "void bendopt_may_write(void*, u64), bendopt_may_update(void*, u64);\n"
    "void bendopt_replace_function(void*, void*);\n"
    "#define any bendopt_any\n#define expect bendopt_expect\n#define assume bendopt_assume\n"
    "static u32 counter = 3; static const struct { u8 a; short b; } rows[] = {{1, -2}, {3, 4}};\n"
    "static u32 twice(u32 x) { return x + x; } static u32 half(u32 x) { return x / 2; }\n"
    "static u32 forever(u32 x) { return forever(x); }\n";

typedef struct {
  const char* code;
  const char* failure; // part of it; NULL if the code must be proved
} Claim;

static void check(const Claim* claims, size_t count) {
  Text text = {0};
  text_add(&text, PRELUDE);
  for (size_t i = 0; i < count; i++)
    text_printf(&text, "void fact%zu(void) { u64 a = any(), b = any(); %s }\n", i, claims[i].code);
  View* view = view_of_text(text.bytes, (int)text.length, VIEW_HOST, NO_WORDS);
  Bits* bits = NULL;
  for (size_t i = 0; i < count; i++) {
    const char* failure = machine_prove(view, string_format("fact%zu", i), &bits);
    bool is_right = claims[i].failure ? failure && strstr(failure, claims[i].failure) : !failure;
    cr_expect(is_right, "%s: %s", claims[i].code, failure ? failure : "proved");
  }
  view_close(view);
}

#define CHECK(...) check((Claim[]){__VA_ARGS__}, sizeof((Claim[]){__VA_ARGS__}) / sizeof(Claim))

Test(machine, proves_identities_however_they_are_written) {
  CHECK(
      {"expect((a ^ b) + 2 * (a & b) == a + b);", NULL},
      {"expect(a - b == a + ~b + 1 && -a == ~a + 1);", NULL},
      {"expect((u32)a % 16 == (a & 15) && twice((u32)a) == (u32)a << 1);", NULL},
      {"u32 n = b >> 59; expect(((u32)a & ((1u << n) - 1)) == ((u32)a >> n << n ^ (u32)a));", NULL},
      {"expect(((int)a < 0) == (a >> 31 & 1) && (int)a >> 31 == -(int)(a >> 31 & 1));", NULL},
      {"assume((u32)a); expect((u32)a >> (31 - __builtin_clz((u32)a)) == 1);", NULL},
      {"expect(a * b == a * b);", NULL});
}

Test(machine, finds_one_wrong_value_among_all) {
  CHECK({"expect(a != 0x123456789ABCDEFull);", "something else"},
        {"expect((u32)a + (u32)b >= (u32)a);", "something else"},
        {"expect(a + b != 77 || a != 40000000000ull);", "something else"},
        {"expect(a * b == a * (b | 1));", "something else"},
        {"expect((a < b) == ((long long)a < (long long)b));", "something else"},
        {"if (a == 5) { if (b == 9) expect(0); }", "something else"},
        {"if (a != 5) { if (b != 9) return; expect(0); }", "something else"});
}

Test(machine, orders_floats_as_ieee_does) {
#define FLOAT "union { u32 bits; float f; } x = {(u32)a}; "
  CHECK({FLOAT "expect((x.f != x.f) == ((x.bits & 0x7FFFFFFF) > 0x7F800000));", NULL},
        {FLOAT "expect((x.f == 0) == !(x.bits << 1));", NULL},
        {FLOAT "assume(x.f < -1.5f); expect(-x.f > 1.5f && x.bits > 0xBFC00000);", NULL},
        {FLOAT "expect(x.f < 1 || x.f >= 1);", "something else"});
}

Test(machine, follows_statements) {
  CHECK(
      {"u32 n = 0; for (u32 i = 0; i < 9; i++) { if (i == 2) continue; if (i == 5) break; n += i; }"
       "do n++; while (0); expect(n == 9);",
       NULL},
      {"int n = 0; switch (a) { case 1: n++; case 2: n++; break; default: n = 7; }"
       "expect(n == (a == 1 ? 2 : a == 2 ? 1 : 7));",
       NULL},
      {"if (a) goto out; expect(!a); return; out: expect(a);", NULL},
      {"struct { u8 x; u64 y; } p = {300 - 100, a}, q = p; q.x += 100;"
       "expect(q.x == 44 && q.y == a && p.x == 200);",
       NULL},
      {"expect(rows[0].b == -2 && rows[1].a == 3);", NULL},
      {"u32 (*f)(u32) = twice; bendopt_replace_function(twice, half); expect(f(8) == 4);", NULL});
}

Test(machine, knows_which_addresses_may_be_one) {
#define HEAP "u64* m = bendopt_memory(); bendopt_may_write(m, 4096); a &= 255; b &= 255; "
  CHECK({HEAP "m[a] = 1; m[b] = 2; expect(m[a] == (a == b ? 2 : 1));", NULL},
        {HEAP "m[a] = 1; m[b] = 2; expect(m[a] == 1);", "something else"},
        {HEAP "m[a] = 7ull << 32; expect(((u32*)m)[2 * a + 1] == 7);", NULL},
        {HEAP "expect(m[a] == m[a + 1]);", "something else"},
        {HEAP "m[a + 257] = 0;", "writes to other memory"});
}

Test(machine, tells_atomic_updates_from_plain_ones) {
#define CELL "u32* p = bendopt_memory(); u32 old = *p; bendopt_may_update(p, 4); "
  CHECK(
      {CELL "expect(__c11_atomic_fetch_sub((_Atomic u32*)p, 2, 0) == old && *p == old - 2);", NULL},
      {CELL "__atomic_fetch_max(p, 9, 0); expect(*p == (old > 9 ? old : 9));", NULL},
      {CELL "u32 seen = 4; _Bool ok = __c11_atomic_compare_exchange_strong((_Atomic u32*)p, &seen, "
            "6, 0, 0);"
            "expect(ok == (old == 4) && seen == old && *p == (ok ? 6 : old));",
       NULL},
      {CELL "*p += 1;", "writes to other memory"});
}

Test(machine, refuses_what_it_can_not_follow) {
  CHECK({"if (a == 3) outside();", "calls outside"}, {"counter++;", "writes to counter"},
        {"expect(counter == 3);", "something else"}, {"expect(1u << a || 1);", "shift too far"},
        {"expect(a / b || 1);", "divide by zero"}, {"u32 two[2]; two[2] = 0;", "outside an object"},
        {"__asm__(\"nop\");", "can't follow"}, {"for (;;) {}", "too long"},
        {"forever(1);", "nest too deep"},
        {"while (a) a >>= 1, b = any(), b ? a++ : 0;", "too complex"},
        {"expect((a >> 32 | a << 32) != b);", "too complex"}, {"assume(a != a);", "never arises"},
        {"expect(undeclared == 1);", "undeclared"}, {"expect(a + 1 - 1 == a);", NULL});
}

static uint64_t next_random(uint64_t* state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return *state >> (*state >> 58) ^ -(*state >> 40 & 1);
}

// With the unknowns pinned by an assumption, the circuits must give what the processor gives.
Test(machine, agrees_with_the_processor_on_random_words) {
  enum { ROUNDS = 20 };
  Claim claims[ROUNDS];
  uint64_t state = 1;
  for (int i = 0; i < ROUNDS; i++) {
    unsigned long long a = next_random(&state), b = next_random(&state);
    claims[i] = (Claim){
        string_format(
            "assume(a == %lluull && b == %lluull); expect(a + b == %lluull && a - b == %lluull);"
            "expect((a < b) == %d && ((long long)a <= (long long)b) == %d);"
            "expect(a << (b >> 58) == %lluull && (long long)a >> (b >> 58) == %lluull);"
            "expect((u64)(short)a == %lluull && __builtin_popcount((u32)a) == %d);",
            a, b, a + b, a - b, a < b, (long long)a <= (long long)b, a << (b >> 58),
            (unsigned long long)((long long)a >> (b >> 58)), (unsigned long long)(short)a,
            __builtin_popcount((unsigned)a)),
        NULL};
  }
  check(claims, ROUNDS);
}
