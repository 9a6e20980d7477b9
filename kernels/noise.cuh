// Noise from white to brown. The twin of src/engine/noise/mod.rs, which explains it.
#pragma once
#include "fft.cuh"

namespace noise {

__device__ inline void render(const Inputs& in, Job job, float2* out) {
  const Noise& noise = in.record<Noise>(job);
  for (int n = lane(); n < in.frames; n += WARP) {
    const uint32_t frame = noise.first_frame + n;
    float2 sum = {};
#pragma unroll 1
    for (uint32_t k = 0; k < NOISE_LAYERS; ++k) {
      auto knot = [&](uint32_t index) {
        const uint32_t dice = hash(hash(noise.seed + k) + index);
        return float2{bipolar(dice & 0xffff0000), bipolar(dice << 16)};
      };
      const float share = __fdividef(frame % (1u << k), 1u << k);
      sum = sum + lerp(knot(frame >> k), knot((frame >> k) + 1), share) * noise.weights[k];
    }
    const float middle = sum.x * fmaf(n, noise.middle_slope, noise.middle), side = sum.y * fmaf(n, noise.side_slope, noise.side);
    out[n] = {middle + side, middle - side};
  }
}

}  // namespace noise
