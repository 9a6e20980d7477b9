// Brings an oversampled signal down to the sample rate. The twin of `Sum` in src/engine/decimator/mod.rs.
#pragma once
#include "common.cuh"

namespace decimator {

static_assert(DECIMATOR_TAPS == 2 * WARP);

__device__ inline float offset_of(uint32_t factor, uint32_t phase) { return __fdividef(2 * phase + 1, 2 * factor) - 0.5f; }

// A block's output, and what rings on after it. It lies in a warp's shared memory.
struct Sum {
  static constexpr int LONGEST = MAX_FRAMES + 3 * WARP;
  float2 frames[LONGEST];
  float2 run[2 * WARP];

  __device__ void start_after(const DecimatorTail& tail, bool is_kept) {
#pragma unroll
    for (int first = 0; first < LONGEST; first += WARP)
      frames[first + lane()] = first < DECIMATOR_TAPS && is_kept ? reinterpret_cast<const float2*>(tail.frames)[first + lane()] : float2{};
  }

  // Adds 32 frames of one phase, from frame `first` on. Each lane brings one.
  __device__ void add(const float* all_taps, uint32_t factor, uint32_t phase, int first, float2 own) {
    const float4* taps = reinterpret_cast<const float4*>(all_taps + (factor - 1 + phase) * DECIMATOR_TAPS);
    __syncwarp();
    run[lane()] = run[WARP + lane()] = own;
    __syncwarp();
    float2* out = frames + first + lane();
    float2 sums[3] = {out[0], out[WARP], out[2 * WARP]};
    // The frame that lies `tap` before a lane's own goes to its first two outputs. Wrapped round the run, it goes to the last two.
#pragma unroll 2
    for (int four = 0; four < WARP / 4; ++four) {
      const float4 early = taps[four], late = taps[four + WARP / 4];
#pragma unroll
      for (int i = 0, tap = 4 * four; i < 4; ++i, ++tap) {
        const float2 frame = run[WARP + lane() - tap];
        const float a = (&early.x)[i], b = (&late.x)[i];
        const bool is_wrapped = tap > lane();
        const float weights[3] = {is_wrapped ? 0 : a, is_wrapped ? a : b, is_wrapped ? b : 0};
#pragma unroll
        for (int row = 0; row < 3; ++row) sums[row] = {fmaf(weights[row], frame.x, sums[row].x), fmaf(weights[row], frame.y, sums[row].y)};
      }
    }
    out[0] = sums[0], out[WARP] = sums[1], out[2 * WARP] = sums[2];
    __syncwarp();
  }

  __device__ void keep_tail(DecimatorTail& tail, int block_frames) const {
#pragma unroll
    for (int first = 0; first < DECIMATOR_TAPS; first += WARP)
      reinterpret_cast<float2*>(tail.frames)[first + lane()] = frames[block_frames + first + lane()];
  }
};

}  // namespace decimator
