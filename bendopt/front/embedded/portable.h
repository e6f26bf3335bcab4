// The portable view. Parsed between the runtime and a program's bodies, this turns each macro that
// differs between host and device into a plain name, so that one syntax tree serves every view.
// The contract checks that the real macros mean what the flow builder takes these names to mean.

#undef WL_SPIN
#undef WL_SPUN
#undef WL_NSPIN
#undef WL_NSPUN
#undef WL_AGAIN
#undef WL_OPEN
#undef WL_JMP
#undef WL_RETN
#undef WL_ROOM
#undef WL_PUSHN
#undef WL_POPN
#undef WL_CONT
#undef WL_IDX
#undef STK
#undef DEVICE
#undef DEV
#undef THR
#undef STAT_OFF
#undef HEAP_OFF
#undef TAB_AT
#undef U32_QUO
#undef CLZ
#undef POPCNT
#undef clz
#undef popcount
#undef fid_nofk
#undef blk_loc
#undef blk_shr
#undef term_ctr
#undef term_pak
#undef term_clo
#undef term_tsk
#undef f32_show
#undef f32_read
#undef a32_add
#undef a32_sub
#undef a32_and
#undef a32_or
#undef a32_xor
#undef a32_min
#undef a32_max

#define WL_SPIN                                                                                    \
  for (;;) {                                                                                       \
    WL_SPIN();
#define WL_NSPIN WL_SPIN
#define WL_SPUN }
#define WL_NSPUN }
#define WL_AGAIN(name) continue
#define WL_OPEN                                                                                    \
  {                                                                                                \
    WL_OPEN();
#define STK(index) STK[index]
#define DEV
#define THR
#define U32_QUO(a, b) ((a) / (b))

#pragma push_macro("WL_SPIN")
#pragma push_macro("WL_OPEN")
#undef WL_SPIN
#undef WL_OPEN
void WL_SPIN(void), WL_OPEN(void);
#pragma pop_macro("WL_SPIN")
#pragma pop_macro("WL_OPEN")

WL_BANK
Term STK[1], WL_CONT, WL_IDX;
u32 seq;
int DEVICE;
u64 STAT_OFF, HEAP_OFF;

void WL_JMP(u32 segment), WL_RETN(u32 words);
void WL_ROOM(u32 words), WL_PUSHN(u32 words), WL_POPN(u32 words);
u64 TAB_AT(const u64* table, u64 index, u64 last);
u32 CLZ(u32 word), POPCNT(u32 word), clz(u32 word), popcount(u32 word);
_Bool fid_nofk(u32 segment), blk_shr(Term array);
u64 blk_loc(u64* heap, Term array);
Term term_ctr(u64 id, u64 location), term_pak(u64 id, u64 location);
Term term_clo(u64 id, u64 location), term_tsk(u64 id, u64 location);
u32 a32_add(u32* cell, u32 word), a32_sub(u32* cell, u32 word), a32_and(u32* cell, u32 word);
u32 a32_or(u32* cell, u32 word), a32_xor(u32* cell, u32 word);
u32 a32_min(u32* cell, u32 word), a32_max(u32* cell, u32 word);
