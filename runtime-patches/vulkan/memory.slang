// Memory, threads and arguments
// =============================
//
// CUDA's rules, in Vulkan's memory model: plain accesses may stay in a cache, atomics are relaxed,
// and a fence publishes what came before it and refreshes what comes after.

typealias u32 = uint;
typealias i32 = int;
typealias u64 = uint64_t;
typealias i64 = int64_t;
typealias f32 = float;

// The host sets these for each pipeline (pipelines.h).
[vk::constant_id(0)] const u32 bendopt_group_size = 128;
[vk::constant_id(1)] const bool bendopt_is_software = false;
[vk::constant_id(2)] const bool bendopt_mends_subnormals = false;

struct BendoptArguments {
  u64 tables;
  u32 words[30];
};
[vk::push_constant] ConstantBuffer<BendoptArguments> bendopt_arguments;

[ForceInline] u32 bendopt_argument_u32(u64 at) { return bendopt_arguments.words[u32(at) / 4]; }
[ForceInline] u64 bendopt_argument_u64(u64 at) {
  return u64(bendopt_argument_u32(at + 4)) << 32 | bendopt_argument_u32(at);
}
[ForceInline] u32 bendopt_argument_u16(u64 at) {
  return bendopt_argument_u32(at) >> (u32(at) % 4 * 8) & 0xFFFF;
}
[ForceInline] u32 bendopt_argument_u8(u64 at) { return bendopt_argument_u16(at) & 0xFF; }

u64 bendopt_table(u64 offset) { return bendopt_arguments.tables + offset; }

uint3 bendopt_threadIdx() {
  return spirv_asm { result:$$uint3 = OpLoad builtin(LocalInvocationId:uint3) };
}
uint3 bendopt_blockIdx() {
  return spirv_asm { result:$$uint3 = OpLoad builtin(WorkgroupId:uint3) };
}
uint3 bendopt_blockDim() { return uint3(bendopt_group_size, 1, 1); }
uint3 bendopt_gridDim() { return WorkgroupCount(); }

// Without NonPrivatePointer a fence would not order the access.
#define BENDOPT_ACCESS(T, alignment)                                                \
  T bendopt_load_##T(u64 address) {                                                 \
    T* at = (T*)address;                                                            \
    return spirv_asm { result:$$T = OpLoad $at Aligned|NonPrivatePointer alignment }; \
  }                                                                                 \
  void bendopt_store_##T(u64 address, T value) {                                    \
    T* at = (T*)address;                                                            \
    spirv_asm { OpStore $at $value Aligned|NonPrivatePointer alignment };           \
  }

#define BENDOPT_VECTOR(T, lanes, bytes)      \
  typealias T##x##lanes = vector<T, lanes>;  \
  BENDOPT_ACCESS(T##x##lanes, bytes)

BENDOPT_ACCESS(u32, 4)
BENDOPT_ACCESS(u64, 8)
BENDOPT_VECTOR(u32, 2, 8)
BENDOPT_VECTOR(u32, 4, 16)
BENDOPT_VECTOR(i32, 2, 8)
BENDOPT_VECTOR(i32, 4, 16)
BENDOPT_VECTOR(f32, 2, 8)
BENDOPT_VECTOR(f32, 4, 16)
BENDOPT_VECTOR(u64, 2, 16)

u64 bendopt_heap() { return bendopt_load_u64(bendopt_table(8)); }

// Narrow loads are optional in Vulkan.
u32 bendopt_load_u16(u64 address) {
  return bendopt_load_u32(address & ~3ull) >> (u32(address) % 4 * 8) & 0xFFFF;
}
u32 bendopt_load_u8(u64 address) { return bendopt_load_u16(address) & 0xFF; }

u32 bendopt_volatile_load_u32(u64 address) {
  u32* at = (u32*)address;
  return spirv_asm {
    OpCapability VulkanMemoryModelDeviceScope;
    result:$$u32 = OpAtomicLoad $at Device Volatile
  };
}
void bendopt_volatile_store_u32(u64 address, u32 value) {
  u32* at = (u32*)address;
  spirv_asm {
    OpCapability VulkanMemoryModelDeviceScope;
    OpAtomicStore $at Device Volatile $value
  };
}

// 64-bit atomics are optional too. These may tear, as Bend allows a device's wide accesses to.
u64 bendopt_volatile_load_u64(u64 address) {
  return u64(bendopt_volatile_load_u32(address + 4)) << 32 | bendopt_volatile_load_u32(address);
}
void bendopt_volatile_store_u64(u64 address, u64 value) {
  bendopt_volatile_store_u32(address, u32(value));
  bendopt_volatile_store_u32(address + 4, u32(value >> 32));
}

[ForceInline] u32 bendopt_shared_load(__ref u32 word) {
  return spirv_asm { result:$$u32 = OpAtomicLoad &word Workgroup Volatile };
}
[ForceInline] void bendopt_shared_store(__ref u32 word, u32 value) {
  spirv_asm { OpAtomicStore &word Workgroup Volatile $value };
}

#define BENDOPT_ATOMIC(name, operation)                                       \
  u32 bendopt_##name(u64 address, u32 value) {                                \
    u32* at = (u32*)address;                                                  \
    return spirv_asm {                                                        \
      OpCapability VulkanMemoryModelDeviceScope;                              \
      result:$$u32 = operation $at Device None $value                         \
    };                                                                        \
  }                                                                           \
  [ForceInline] u32 bendopt_shared_##name(__ref u32 word, u32 value) {        \
    return spirv_asm { result:$$u32 = operation &word Workgroup None $value }; \
  }

BENDOPT_ATOMIC(atomicAdd, OpAtomicIAdd)
BENDOPT_ATOMIC(atomicSub, OpAtomicISub)
BENDOPT_ATOMIC(atomicAnd, OpAtomicAnd)
BENDOPT_ATOMIC(atomicOr, OpAtomicOr)
BENDOPT_ATOMIC(atomicXor, OpAtomicXor)
BENDOPT_ATOMIC(atomicMin, OpAtomicUMin)
BENDOPT_ATOMIC(atomicMax, OpAtomicUMax)
BENDOPT_ATOMIC(atomicExch, OpAtomicExchange)

u32 bendopt_atomicCAS(u64 address, u32 expected, u32 value) {
  u32* at = (u32*)address;
  return spirv_asm {
    OpCapability VulkanMemoryModelDeviceScope;
    result:$$u32 = OpAtomicCompareExchange $at Device None None $value $expected
  };
}
[ForceInline] u32 bendopt_shared_atomicCAS(__ref u32 word, u32 expected, u32 value) {
  return spirv_asm {
    result:$$u32 = OpAtomicCompareExchange &word Workgroup None None $value $expected
  };
}

#define BENDOPT_ALL_MEMORY AcquireRelease|UniformMemory|WorkgroupMemory|MakeAvailable|MakeVisible

void bendopt_threadfence() {
  spirv_asm {
    OpCapability VulkanMemoryModelDeviceScope;
    OpMemoryBarrier Device BENDOPT_ALL_MEMORY
  };
}
void bendopt_threadfence_block() {
  spirv_asm { OpMemoryBarrier Workgroup BENDOPT_ALL_MEMORY };
}
void bendopt_syncthreads() {
  spirv_asm { OpControlBarrier Workgroup Workgroup BENDOPT_ALL_MEMORY };
}

// lavapipe gives all of a thread's loops 65,535 steps together, and after that silently ends each
// loop at its first step. So a kernel's last act is a short loop, whose length the host put in the
// tables' first word, and it sets their second word if that loop too was cut short.
void bendopt_check_loops() {
  if (!bendopt_is_software) return;
  u32 steps = 0;
  while (steps < bendopt_volatile_load_u32(bendopt_table(0))) steps++;
  if (steps != bendopt_volatile_load_u32(bendopt_table(0)))
    bendopt_volatile_store_u32(bendopt_table(4), 1);
}

// lavapipe silently ignores the condition of an `if` inside 80 others, as in a long match. This
// one, which never holds, goes beside each deep `if` to show whether that happened.
void bendopt_check_nesting() {
  if (bendopt_is_software && bendopt_volatile_load_u32(bendopt_table(0)) == 0)
    bendopt_volatile_store_u32(bendopt_table(4), 2);
}
