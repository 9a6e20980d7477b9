// A 1024-point complex transform by one warp: 32 points a lane in registers, and one transposition.
#pragma once
#include "common.cuh"

__device__ inline float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
__device__ inline float2 operator-(float2 a, float2 b) { return {a.x - b.x, a.y - b.y}; }
__device__ inline float2 operator*(float2 a, float s) { return {a.x * s, a.y * s}; }
__device__ inline float2 operator*(float2 a, float2 b) { return {fmaf(a.x, b.x, -a.y * b.y), fmaf(a.x, b.y, a.y * b.x)}; }
__device__ inline float2 conjugate(float2 a) { return {a.x, -a.y}; }
__device__ inline float2 times_i(float2 a) { return {-a.y, a.x}; }
__device__ inline float2 lerp(float2 a, float2 b, float share) { return {lerp(a.x, b.x, share), lerp(a.y, b.y, share)}; }

// The hardware's sine: good to 4e-7 within half a turn of zero, and little worse within a whole one.
__device__ inline float2 phasor(float radians) { return {__cosf(radians), __sinf(radians)}; }

namespace fft {

constexpr int POINTS = WARP * WARP;
using Scratch = float2[WARP][WARP + 1];  // the spare column spreads a column over all banks

// cos(2 pi k / 32) for k in 0..16.
__device__ constexpr float cosine(int k) {
  constexpr float QUARTER[] = {1.f, .980785280f, .923879533f, .831469612f, .707106781f, .555570233f, .382683432f, .195090322f, 0.f};
  return k <= 8 ? QUARTER[k] : -QUARTER[16 - k];
}

// out[n] = sum of in[k * STRIDE] e^(2 pi i k n / N), unrolled completely.
template <int N, int STRIDE = 1>
__device__ inline void inverse(const float2* in, float2* out) {
  if constexpr (N == 1) {
    out[0] = in[0];
  } else {
    inverse<N / 2, 2 * STRIDE>(in, out);
    inverse<N / 2, 2 * STRIDE>(in + STRIDE, out + N / 2);
#pragma unroll
    for (int n = 0; n < N / 2; ++n) {
      const float2 even = out[n], odd = out[n + N / 2];
      const int k = n * (32 / N);
      if (k % 8 == 0) {
        const float2 turned = k ? times_i(odd) : odd;
        out[n] = even + turned;
        out[n + N / 2] = even - turned;
      } else {
        // Six fused operations, where a product and two sums would be eight.
        const float c = cosine(k), s = cosine(k < 8 ? 8 - k : k - 8);
        const float2 sum = {fmaf(-s, odd.y, fmaf(c, odd.x, even.x)), fmaf(s, odd.x, fmaf(c, odd.y, even.y))};
        out[n] = sum;
        out[n + N / 2] = {fmaf(2, even.x, -sum.x), fmaf(2, even.y, -sum.y)};
      }
    }
  }
}

// The unscaled inverse transform, in place. A lane's z[r] is point 32 r + lane, before and after.
__device__ inline void inverse_1024(float2 (&z)[WARP], Scratch& scratch) {
  float2 half_done[WARP];
  inverse<WARP>(z, half_done);
  const float angle = lane() * (2 * PI / POINTS);
  __syncwarp();
#pragma unroll
  for (int r = 0; r < WARP; ++r) scratch[r][lane()] = r ? half_done[r] * phasor(angle * r) : half_done[0];
  __syncwarp();
#pragma unroll
  for (int r = 0; r < WARP; ++r) half_done[r] = scratch[lane()][r];
  __syncwarp();
  inverse<WARP>(half_done, z);
}

}  // namespace fft
