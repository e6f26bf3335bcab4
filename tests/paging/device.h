// The paging on its own: the least of a runtime that it needs, and a back end in plain memory.
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;
typedef u64 Term;

enum { H_BUMP = 0, H_CAP = 1, STAK_OFF = 4096, HEAP_OFF = 8192, PAGE_BITS = 7 };

static _Noreturn void err_fail(const char* message) {
  (void)fprintf(stderr, "%s\n", message);
  _exit(1);
}

#define BENDOPT_PASS_VULKAN 1 // any back end but CUDA
#include "runtime-patches/gpu/backend.h"

static u64 copies; // uploads and downloads

static u64* words_at(u64 address) { return (u64*)(uintptr_t)address; }

static u64 bendopt_gpu_allocate(u64 bytes) {
  void* memory = malloc(bytes);
  return memory ? (uintptr_t)memset(memory, 0xA5, bytes) : 0;
}

static void* bendopt_gpu_share(u64 bytes, u64* address) {
  *address = bendopt_gpu_allocate(bytes);
  if (*address == 0) err_fail("no room for a shared buffer");
  return words_at(*address);
}

static void bendopt_gpu_upload(u64 address, const void* from, u64 bytes) {
  copies++;
  memcpy(words_at(address), from, bytes);
}

static void bendopt_gpu_download(void* to, u64 address, u64 bytes) {
  copies++;
  memcpy(to, words_at(address), bytes);
}

static void bendopt_gpu_zero(u64 address, u64 bytes) { memset(words_at(address), 0, bytes); }
static void bendopt_gpu_wait(void) {}

static void bendopt_gpu_launch(bendopt_Kernel* kernel, u32 groups, u32 threads, const u64* words,
                               u32 word_count) {
  u64* heap = words_at(bendopt_gpu_heap);
  u64* list = words_at(words[0]);
  if (strcmp(kernel->name, "bendopt_put_words") == 0 && word_count == 2) {
    for (u64 i = 0; i < words[1] && i < (u64)groups * threads; i++)
      heap[list[2 * i]] = list[(2 * i) + 1];
  } else if (strcmp(kernel->name, "bendopt_get_pages") == 0 && word_count == 4) {
    for (u64 i = 0; i < groups; i++) {
      memcpy(words_at(words[1]) + (i * words[3]), heap + list[2 * i], words[3] * sizeof(u64));
      list[(2 * i) + 1] = words[3] / BENDOPT_LINE_WORDS;
    }
  } else {
    err_fail("an unknown kernel");
  }
}

// clang-format off
#include "runtime-patches/gpu/traffic.h"
#include "runtime-patches/gpu/mirror.h"
#include "runtime-patches/gpu/turn.h"
#include "runtime-patches/gpu/signals.h"
#include "runtime-patches/gpu/system_calls.h"
// clang-format on
