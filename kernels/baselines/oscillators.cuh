// Wavetable oscillators as a textbook has them: a thread each, a layered texture with one layer an octave,
// twofold oversampling, a block-wide sum for every sample and a 256-tap decimator.
#pragma once
#include "common.cuh"

namespace textbook {

constexpr int UNISON = 1024, TAPS = 256, OVERSAMPLING = 2;

struct alignas(16) Oscillator {
  uint32_t phase, step;
  float frame;
  int octave;
  float left, right, left_slope, right_slope;
};

__device__ inline float2 sum_over_warp(float2 v) {
  for (int distance = WARP / 2; distance; distance /= 2)
    v = {v.x + __shfl_xor_sync(ALL_LANES, v.x, distance), v.y + __shfl_xor_sync(ALL_LANES, v.y, distance)};
  return v;
}

// The result is valid in the first warp.
__device__ inline float2 sum_over_block(float2 v) {
  __shared__ float2 of_warp[UNISON / WARP];
  v = sum_over_warp(v);
  __syncthreads();
  if (lane() == 0) of_warp[threadIdx.x / WARP] = v;
  __syncthreads();
  return threadIdx.x < WARP ? sum_over_warp(of_warp[threadIdx.x]) : v;
}

}  // namespace textbook

extern "C" {
__constant__ float textbook_decimator[textbook::TAPS];
}

extern "C" __global__ void __launch_bounds__(textbook::UNISON)
    textbook_oscillators(const textbook::Oscillator* oscillators, cudaTextureObject_t table, float2* out) {
  using namespace textbook;
  __shared__ float2 history[TAPS];
  if (threadIdx.x < TAPS) history[threadIdx.x] = {0, 0};
  Oscillator own = oscillators[blockIdx.x * UNISON + threadIdx.x];
  for (int n = 0; n < int(MAX_FRAMES); ++n) {
    for (int k = 0; k < OVERSAMPLING; ++k) {
      const float s = tex2DLayered<float>(table, fmaf(float(own.phase), 0x1p-32f, 0.5f / CYCLE), own.frame, own.octave);
      own.phase += own.step / OVERSAMPLING;
      const float2 sum = sum_over_block({s * fmaf(n, own.left_slope, own.left), s * fmaf(n, own.right_slope, own.right)});
      if (threadIdx.x == 0) history[(n * OVERSAMPLING + k) % TAPS] = sum;
    }
    __syncthreads();
    const float tap = threadIdx.x < TAPS ? textbook_decimator[threadIdx.x] : 0;
    const float2 past = history[(n * OVERSAMPLING + 1 - threadIdx.x) % TAPS];
    const float2 decimated = sum_over_block({past.x * tap, past.y * tap});
    if (threadIdx.x == 0) out[blockIdx.x * MAX_FRAMES + n] = decimated;
  }
}
