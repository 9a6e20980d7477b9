// Rings groups of modes, one of each group in a lane's registers. The twin of src/engine/modes/bank.rs.
#pragma once
#include "resonance.cuh"

namespace modes {

struct Tuned {
  float2 pole, sides;
  float input, shortfall;
};

__device__ inline Tuned tune(float angle, float loss, float input, float2 sides) {
  loss = fminf(loss, MOST_MODE_LOSS);
  const float2 growth = resonance::growth({-loss, fminf(angle, HIGHEST_ANGLE)}), pole = {1 + growth.x, growth.y};
  const float heard = angle < HIGHEST_ANGLE, a = pole.x * pole.x, b = pole.y * pole.y;
  const float excess = ((fmaxf(a, b) - 1) + fminf(a, b)) + (fmaf(pole.x, pole.x, -a) + fmaf(pole.y, pole.y, -b));
  const float actual_loss = -0.5f * excess * (1 - excess * (0.5f - excess * (1.0f / 3)));
  return {pole, {heard * sides.x, heard * sides.y}, heard * input, loss < CORRECTED_LOSS ? actual_loss - loss : 0};
}

__device__ inline float exp(float x) { return 1 + resonance::growth({x, 0}).x; }

// The cosine and the sine.
__device__ inline float2 turned(float turns) {
  const float2 growth = resonance::growth({0, 2 * PI * (turns - rintf(turns))});
  return {1 + growth.x, growth.y};
}

__device__ inline float2 step(float2 z, float2 pole, float push) {
  return {fmaf(pole.x, z.x, fmaf(-pole.y, z.y, push)), fmaf(pole.x, z.y, pole.y * z.x)};
}

__device__ inline float2 load(const Phasors& kept) { return {kept.real[lane()], kept.imaginary[lane()]}; }

__device__ inline void store(Phasors& kept, float2 z) { kept.real[lane()] = z.x, kept.imaginary[lane()] = z.y; }

// What one warp has added to each frame.
using Sums = float2[MAX_FRAMES];

__device__ inline void clear(Sums& sums) {
#pragma unroll
  for (int n = 0; n < MAX_FRAMES; n += WARP) sums[n + lane()] = {};
  __syncwarp();
}

// Adds a block of some groups to the warp's sums. `heard(own, z)` is what the sides hear of each mode.
template <int OWN, class Heard>
__device__ inline void ring(const Tuned (&modes)[OWN], float2 (&z)[OWN], const float* force, int frames, Sums& sums, Heard heard) {
  auto advance = [&](float push) {
    float2 sum = {};
#pragma unroll
    for (int own = 0; own < OWN; ++own) {
      z[own] = step(z[own], modes[own].pole, modes[own].input * push);
      const float sample = heard(own, z[own]);
      sum = {fmaf(modes[own].sides.x, sample, sum.x), fmaf(modes[own].sides.y, sample, sum.y)};
    }
    return sum;
  };
  // A warp mostly waits for its shuffles, so two frames share them.
  auto add = [&](int n, float2 first, float2 second) {
    const float total = warp_sums(first.x, first.y, second.x, second.y);
    if (lane() % 8 == 0) (&sums[n].x)[lane() / 8] += total;
  };
#pragma unroll 1
  for (int n = 0; n + 1 < frames; n += 2) {
    const float2 first = advance(force[n]);
    add(n, first, advance(force[n + 1]));
  }
  if (frames % 2) add(frames - 1, advance(force[frames - 1]), {});
#pragma unroll
  for (int own = 0; own < OWN; ++own) {
    const float lack = modes[own].shortfall * frames, growth = fmaf(lack * lack, 0.5f, lack);
    z[own] = {fmaf(z[own].x, growth, z[own].x), fmaf(z[own].y, growth, z[own].y)};
  }
}

template <int OWN>
__device__ inline void ring(const Tuned (&modes)[OWN], float2 (&z)[OWN], const float* force, int frames, Sums& sums) {
  ring(modes, z, force, frames, sums, [](int, float2 phasor) { return phasor.x; });
}

// One frame of all of so many warps' sums, in their order.
__device__ inline float2 total(const Sums* sums, int warps, int n) {
  float2 sum = {};
#pragma unroll 4
  for (int warp = 0; warp < warps; ++warp) sum = {sum.x + sums[warp][n].x, sum.y + sums[warp][n].y};
  return sum;
}

}  // namespace modes
