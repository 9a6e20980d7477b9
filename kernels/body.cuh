// What all bodies share: a team of warps with a barrier and shared memory of its own, and the force that sets it
// ringing. The twin of src/engine/body.
//
// A small body is bound by latency, not by arithmetic, so an SM runs several at once.
#pragma once
#include "common.cuh"

// The start of a team's shared memory.
struct __align__(16) Port {
  float force[MAX_FRAMES];
};

// 1, 2, 4, 8 or 16 neighbouring warps, beginning at a multiple of their number.
struct Team {
  int warps;

  __device__ int threads() const { return warps * WARP; }
  __device__ int rank() const { return threadIdx.x & (threads() - 1); }
  __device__ int first_warp() const { return threadIdx.x / WARP & -warps; }

  __device__ void sync() const {
    if (warps == 1) __syncwarp();
    else asm volatile("bar.sync %0, %1;" ::"r"(1 + first_warp() / 2), "r"(threads()) : "memory");
  }

  __device__ Port& port() const { return *reinterpret_cast<Port*>(arena + first_warp() * (WARP_ARENA_BYTES / sizeof(float4))); }

  // What its warps' shares of the arena hold after the port.
  template <class T>
  __device__ T* workspace() const { return reinterpret_cast<T*>(&port() + 1); }
};

__device__ inline bool is_driven(const Touch& touch) { return touch.drive != 0 || touch.drive_slope != 0; }

__device__ inline float force_at(const Touch& touch, int n, float oscillators) {
  const float since_peak = touch.since_peak + n;
  const float height = fmaxf(fminf(1 + since_peak * touch.rise, 1 - since_peak * touch.fall), 0);
  const float drive = n >= touch.onset ? touch.drive + n * touch.drive_slope : 0;
  return touch.peak * height * height * (3 - 2 * height) + drive * oscillators;
}
