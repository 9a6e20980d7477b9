// The ways to make a bank of sinusoids, and a transform on its own, for `tutti bench`.
//
// Each warp adds up the same number of chirps with ramped gains and pans the sum. They have none of the instrument's
// work of reading frames, keeping phases and deriving members.
#pragma once
#include "fft.cuh"
#include "spectral/bank.cuh"
#include "transform.cuh"

namespace sines {

constexpr int PARTIALS = 256, TABLE_BITS = 12, TABLE = 1 << TABLE_BITS;

enum class Way : uint32_t { Library, Intrinsic, Truncated, Linear, Cubic, Texture, Recurrence };

struct alignas(16) Partial {
  uint32_t phase, step, chirp;
  float gain, slope, unused[3];
};

// `table` has a point to spare before a cycle, and two after.
template <Way WAY>
__device__ inline float sine(uint32_t phase, const float* table, cudaTextureObject_t texture) {
  const float* near = table + (phase >> 32 - TABLE_BITS);
  const float t = __uint_as_float(phase << TABLE_BITS >> 9 | 0x3f800000) - 1;
  if (WAY == Way::Library) return sinf(spectral::radians_of(phase));
  if (WAY == Way::Intrinsic) return __sinf(spectral::radians_of(phase));
  if (WAY == Way::Truncated) return near[1];
  if (WAY == Way::Linear) return lerp(near[1], near[2], t);
  if (WAY == Way::Texture) return tex2DLayered<float>(texture, fmaf(float(phase), 0x1p-32f, 0.5f / TABLE), 0.5f, 0);
  const float bend = fmaf(t, near[3] - near[0] + 3 * (near[1] - near[2]), 2 * near[0] - 5 * near[1] + 4 * near[2] - near[3]);
  return fmaf(0.5f * t, fmaf(t, bend, near[2] - near[0]), near[1]);
}

// Lanes are frames, so nothing is summed across the warp.
template <Way WAY>
__device__ inline void by_frame(const Partial* partials, const float* table, cudaTextureObject_t texture, float2* out) {
  float2 sums[MAX_FRAMES / WARP] = {};
#pragma unroll 2
  for (int i = 0; i < PARTIALS; ++i) {
    const Partial p = partials[i];
#pragma unroll
    for (uint32_t k = 0, n = lane(); k < MAX_FRAMES / WARP; ++k, n += WARP) {
      const float s = sine<WAY>(p.phase + n * (p.step + n * p.chirp), table, texture);
      sums[k] = {fmaf(s, p.gain, sums[k].x), fmaf(s, p.slope, sums[k].y)};
    }
  }
#pragma unroll
  for (int k = 0, n = lane(); k < MAX_FRAMES / WARP; ++k, n += WARP) out[n] = float2{1, 0.5f} * fmaf(n, sums[k].y, sums[k].x);
}

// The instrument's inner loop.
__device__ inline void by_segment(const Partial* partials, float2* out) {
  const int first = lane() / PLACES * SEGMENT;
  float sums[SEGMENT] = {};
#pragma unroll 2
  for (int i = lane() % PLACES; i < PARTIALS; i += PLACES) {
    const Partial p = partials[i];
    spectral::add_segment(sums, first, p.phase, p.step, p.chirp, p.gain, p.slope);
  }
#pragma unroll
  for (int n = 0; n < SEGMENT; ++n) {
    for (int distance = 1; distance < PLACES; distance *= 2) sums[n] += __shfl_xor_sync(ALL_LANES, sums[n], distance);
    if (lane() % PLACES == 0) out[first + n] = float2{1, 0.5f} * sums[n];
  }
}

}  // namespace sines

// Every warp plays the one bank `rounds` times, each into a row of its own.
extern "C" __global__ void __launch_bounds__(THREADS)
    sine_bank(sines::Way way, const sines::Partial* bank, cudaTextureObject_t texture, float2* rows, uint32_t rounds) {
  using namespace sines;
  __shared__ float table[TABLE + 3];
  __shared__ Partial partials[PARTIALS];
  for (int i = threadIdx.x; i < TABLE + 3; i += THREADS) table[i] = sinpif((i - 1) * (2.f / TABLE));
  if (threadIdx.x < PARTIALS) partials[threadIdx.x] = bank[threadIdx.x];
#pragma unroll 1
  for (uint32_t round = 0; round < rounds; ++round) {
    __syncthreads();
    float2* out = rows + ((round * gridDim.x + blockIdx.x) * WARPS + threadIdx.x / WARP) * MAX_FRAMES;
    switch (way) {
      case Way::Library: by_frame<Way::Library>(partials, table, texture, out); break;
      case Way::Intrinsic: by_frame<Way::Intrinsic>(partials, table, texture, out); break;
      case Way::Truncated: by_frame<Way::Truncated>(partials, table, texture, out); break;
      case Way::Linear: by_frame<Way::Linear>(partials, table, texture, out); break;
      case Way::Cubic: by_frame<Way::Cubic>(partials, table, texture, out); break;
      case Way::Texture: by_frame<Way::Texture>(partials, table, texture, out); break;
      case Way::Recurrence: by_segment(partials, out); break;
    }
  }
}

// The live analysis's transform of a block of samples, padded with silence, and nothing else.
extern "C" __global__ void __launch_bounds__(THREADS) transform_alone(const float* samples, uint32_t frames, float2* bins) {
  for (int n = threadIdx.x; n < LIVE_POINTS; n += THREADS) transform::input(n) = {n < frames ? samples[n] : 0, 0};
  transform::inverse(2);
  for (int k = threadIdx.x; k < LIVE_POINTS / 2; k += THREADS) bins[k] = transform::output(-k, 2);
}
