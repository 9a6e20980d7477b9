// What every job shares: the plan's types, shared memory and a few warp-level helpers.
#pragma once

using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using int32_t = int;
using uint64_t = unsigned long long;
using int64_t = long long;
using uintptr_t = unsigned long long;

#include "plan.h"  // generated from the plan.rs files of src/engine

// Signed, for arithmetic on indices.
constexpr int WARP = WARP_THREADS, WARPS = MOST_WARPS;

constexpr uint32_t ALL_LANES = ~0u;
constexpr float PI = 3.14159265358979f;
// Added to a number, it leaves the nearest whole one in the low bits, without the slow unit that converts.
constexpr float ROUNDER = 0x1.8p23f;

// A job for a thread block has all of it as its workspace, and a job for a warp has that warp's share.
extern __shared__ float4 shared_memory[];

__device__ inline int lane() { return threadIdx.x % WARP; }

// Returns lane 0's value, which proves to the compiler that the whole warp has the same. Use it on the conditions of
// branches and loops around calls. Without that proof the compiler guards every shuffle in every job against a diverged
// warp, which costs the swarm 15%. A shuffle would be proof enough for sm_90, but sm_87 needs a reduction.
__device__ inline uint32_t uniform(uint32_t value) { return __reduce_or_sync(ALL_LANES, lane() == 0 ? value : 0); }

__device__ inline uint32_t warp_index() { return uniform(threadIdx.x / WARP); }

template <class T>
__device__ inline T& thread_block_workspace() {
  static_assert(sizeof(T) <= SHARED_BYTES);
  return *reinterpret_cast<T*>(shared_memory);
}

template <class T>
__device__ inline T& warp_workspace() {
  static_assert(sizeof(T) <= WARP_BYTES);
  return *reinterpret_cast<T*>(shared_memory + threadIdx.x / WARP * (WARP_BYTES / sizeof(float4)));
}

// What a job may read. None of it may go through the read-only cache (`__ldg`, `const __restrict__`):
// it is rewritten while a persistent kernel runs.
struct Inputs {
  const uint4* records;
  float* memory;  // assets and signal state
  int frames;

  template <class T>
  __device__ const T& record(Job job) const { return *in_global(reinterpret_cast<const T*>(records + job.record)); }

  template <class T>
  __device__ const T* asset(AssetRef asset) const { return in_global(reinterpret_cast<const T*>(memory + asset.offset)); }

  template <class T>
  __device__ T* state(StateRef state) const { return in_global(reinterpret_cast<T*>(memory + state.offset)); }

  // Tells the compiler that a pointer is to global memory. It loses that across a call, and would use slower generic loads.
  template <class T>
  static __device__ T* in_global(T* pointer) {
    __builtin_assume(__isGlobal(pointer));
    return pointer;
  }
};

__device__ inline uint64_t nanoseconds() {
  uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__device__ inline float clamp(float x, float low, float high) { return fminf(fmaxf(x, low), high); }

__device__ inline float lerp(float from, float to, float share) { return fmaf(to - from, share, from); }

__device__ inline float warp_max(float x) {
#pragma unroll
  for (int distance = WARP / 2; distance; distance /= 2) x = fmaxf(x, __shfl_xor_sync(ALL_LANES, x, distance));
  return x;
}

__device__ inline float warp_sum(float x) {
#pragma unroll
  for (int distance = WARP / 2; distance; distance /= 2) x += __shfl_xor_sync(ALL_LANES, x, distance);
  return x;
}

// Stores the sum of a pair over a warp, in five shuffles: each half of the warp adds up one of the two.
__device__ inline void store_warp_sum(float2 pair, float2& total) {
  const bool is_high = lane() >= WARP / 2;
  float sum = (is_high ? pair.y : pair.x) + __shfl_xor_sync(ALL_LANES, is_high ? pair.x : pair.y, WARP / 2);
#pragma unroll
  for (int distance = WARP / 4; distance; distance /= 2) sum += __shfl_xor_sync(ALL_LANES, sum, distance);
  if (lane() % (WARP / 2) == 0) (&total.x)[is_high] = sum;
}

// The sums of four values over a warp, in six shuffles. Lanes 0, 8, 16 and 24 get one each.
__device__ inline float warp_sums(float a, float b, float c, float d) {
  auto fold = [](float low, float high, int distance) {
    const bool is_high = lane() & distance;
    return (is_high ? high : low) + __shfl_xor_sync(ALL_LANES, is_high ? low : high, distance);
  };
  float sum = fold(fold(a, c, 16), fold(b, d, 16), 8);
#pragma unroll
  for (int distance = 4; distance; distance /= 2) sum += __shfl_xor_sync(ALL_LANES, sum, distance);
  return sum;
}

// The twins of src/dsp/random.rs.
__device__ inline uint32_t hash(uint32_t x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}

__device__ inline float bipolar(uint32_t bits) { return float(int(bits)) * 0x1p-31f; }
