// Cross-modulation: one warp for a voice, with a lane for each frame. The twin of src/engine/cross/cpu.rs.
#pragma once
#include "decimator.cuh"

namespace cross {

struct Workspace {
  float2 carrier[MAX_FRAMES], modulator[MAX_FRAMES];
  decimator::Sum sum;
};

__device__ inline CrossEnd end_at(const CrossBlock& block, float share) {
  const CrossEnd &from = block.ends[0], &to = block.ends[1];
  return {lerp(from.centre, to.centre, share), lerp(from.swing, to.swing, share), lerp(from.ring, to.ring, share),
          lerp(from.wet, to.wet, share),       lerp(from.level, to.level, share), lerp(from.planned_level, to.planned_level, share)};
}

// Reads the first `LINES` lines at the time `offset` after a frame, less the half of the taps that lie ahead.
template <int LINES>
__device__ inline float2 read(const float* table, const float* lines, uint32_t frame, float offset) {
  const float whole = floorf(offset), fractions = (offset - whole) * CROSS_FRACTIONS;
  const int row = min(int(fractions), int(CROSS_FRACTIONS) - 1);
  const float4* weights = reinterpret_cast<const float4*>(table + row * CROSS_TAPS);
  const float* frames = lines + (frame + int(whole) + 1 - uint32_t(CROSS_TAPS)) % CROSS_FRAMES;
  float2 sum = {};
#pragma unroll
  for (int four = 0; four < CROSS_TAPS / 4; ++four) {
    const float4 near = weights[four], far = weights[four + CROSS_TAPS / 4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const float weight = lerp((&near.x)[i], (&far.x)[i], fractions - row);
      sum.x = fmaf(weight, frames[4 * four + i], sum.x);
      if (LINES > 1) sum.y = fmaf(weight, frames[CROSS_LINE + 4 * four + i], sum.y);
    }
  }
  return sum;
}

// Adds up some sources' rows, and leaves them silent.
__device__ inline float2 take(Stereo* rows, uint32_t count, int n) {
  float2 sum = {};
#pragma unroll 4
  for (uint32_t row = 0; row < count; ++row) {
    float2& part = reinterpret_cast<float2*>(rows[row])[n];
    sum = {sum.x + part.x, sum.y + part.y};
    part = {};
  }
  return sum;
}

__device__ __noinline__ void render(Inputs in, Job job, Stereo* any_partials, Output& output) {
  const CrossBlock& block = in.record<CrossBlock>(job);
  CrossLines& state = in.state<CrossLines>(block.memory)[block.memory.page];
  Workspace& work = warp_workspace<Workspace>();
  Stereo* rows = Inputs::in_global(any_partials) + block.first_source;
  const int frames = uniform(in.frames);
  const float per_frame = __frcp_rn(frames);
  if (!uniform(block.is_kept)) {
#pragma unroll 1
    for (int first = 0; first < sizeof(CrossLines) / sizeof(float); first += WARP)
      if (first + lane() < sizeof(CrossLines) / sizeof(float)) reinterpret_cast<float*>(&state)[first + lane()] = 0;
  }
  __syncwarp();
#pragma unroll 1
  for (int first = 0, n = lane(); first < frames; first += WARP, n += WARP) {
    const uint32_t carriers = uniform(block.carriers), place = (block.frame + n) % CROSS_FRAMES;
    const float2 carrier = take(rows, carriers, n), modulator = take(rows + carriers, uniform(block.modulators), n);
    const float samples[3] = {carrier.x, carrier.y, 0.5f * (modulator.x + modulator.y)};
    work.carrier[n] = carrier, work.modulator[n] = modulator;
    output.voices[block.voice].modulator[n] = samples[2];
#pragma unroll
    for (int line = 0; line < 3; ++line)
      if (n < frames) state.lines[line][place] = state.lines[line][place < CROSS_TAPS ? place + CROSS_FRAMES : place] = samples[line];
  }
  work.sum.start_after(state.tail, true);
  __syncwarp();
  if (uniform(block.is_delayed)) {
    const float* table = in.asset<float>(block.interpolator);
#pragma unroll 1
    for (int first = 0; first < frames; first += WARP) {
#pragma unroll 1
      for (uint32_t phase = 0; phase < CROSS_OVERSAMPLING; ++phase) {
        const int n = first + lane();
        const float offset = decimator::offset_of(CROSS_OVERSAMPLING, phase);
        const CrossEnd now = end_at(block, (n + offset) * per_frame);
        const float modulator = read<1>(table, state.lines[2], block.frame + n, offset - now.centre).x;
        const float swing = fminf(fmaxf(now.swing * modulator, -now.centre), now.centre), gain = fmaf(now.ring, modulator - 1, 1);
        const float2 carrier = read<2>(table, state.lines[0], block.frame + n, offset + (swing - now.centre));
        work.sum.add(in.asset<float>(block.taps), CROSS_OVERSAMPLING, phase, first, n < frames ? float2{gain * carrier.x, gain * carrier.y} : float2{});
      }
    }
    work.sum.keep_tail(state.tail, frames);
  }
#pragma unroll 1
  for (int first = 0, n = lane(); first < frames; first += WARP, n += WARP) {
    const CrossEnd now = end_at(block, n * per_frame);
    const float level = __fdividef(now.level, fmaxf(now.planned_level, 1e-6f));
    const float2 dry = work.carrier[n], wet = work.sum.frames[n], modulator = work.modulator[n];
    reinterpret_cast<float2*>(rows[0])[n] = {fmaf(level, modulator.x, lerp(dry.x, wet.x, now.wet)), fmaf(level, modulator.y, lerp(dry.y, wet.y, now.wet))};
  }
  __syncwarp();
}

}  // namespace cross
