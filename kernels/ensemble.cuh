// The ensemble. src/engine/ensemble explains it, and its cpu.rs is the twin of this.
//
// A lane is a desk. The block is played in runs of 32 frames, whose tone and sum stay in registers while the modes take
// their turns, so a mode costs seven operations a frame and no memory.
#pragma once
#include "ensemble/player.cuh"
#include "resonance.cuh"

namespace ensemble {

constexpr int RUN = WARP;
static_assert(JOB_DESKS == WARP);

// A run of each desk's pulses, then its tone, and then its sound. The odd pitch lets a lane read along a frame.
struct Workspace {
  float heard[RUN][WARP + 1];
  float4 gains[WARP];
};

__device__ inline float pulse(float distance) {
  float height = fmaxf(1 - distance * distance, 0);
#pragma unroll
  for (int k = 0; k < 5; ++k) height *= height;
  return height;
}

__device__ inline void add_pulses(const EnsembleBlock& block, const Player& player, int frames, int first, Workspace& work) {
  const float fall = fmaxf(0.5f * bipolar(player.motion.step + player.motion.chirp * frames), 1e-6f);
  const float period = __fdividef(1, fall * block.pulse_width), height = block.pulse_height;
#pragma unroll 8
  for (int n = 0; n < RUN; ++n) {
    const float distance = 0.5f * fabsf(bipolar(player.motion.at(first + n))) * period;
    work.heard[n][lane()] += player.effort_at(first + n) * fmaf(height, pulse(distance) + pulse(period - distance), -fall);
  }
}

// Turns a desk's pulses into its tone.
__device__ inline void shape(const EnsembleBlock& block, Desk desk, const Player& leader, int first, int count, Desks& kept, Workspace& work) {
  const int seated = (max(int(block.unison.to.sounding - desk.index), 0) + int(DESKS) - 1) / int(DESKS);
  const float smoothing = desk.smoothing(block), noise = block.noise * seated * rsqrtf(max(seated, 1)), leak = block.leak;
  const uint32_t seed = hash(block.manner.take + desk.index) + block.frame + first;
  float saw = kept.tone[0][lane()], once = kept.tone[1][lane()], twice = kept.tone[2][lane()];
#pragma unroll 4
  for (int n = 0; n < count; ++n) {
    const float burst = (1 - fabsf(bipolar(leader.motion.at(first + n)))) * leader.effort_at(first + n);
    saw += work.heard[n][lane()] - leak * saw;
    once += smoothing * (saw - once);
    twice += smoothing * (once - twice);
    work.heard[n][lane()] = twice + noise * burst * bipolar(hash(seed + n));
  }
  kept.tone[0][lane()] = saw, kept.tone[1][lane()] = once, kept.tone[2][lane()] = twice;
}

// A short run, which only the end of some blocks has, pays for the check.
template <bool IS_WHOLE>
__device__ inline void resonate(const EnsembleBlock& block, Desk desk, int count, Desks& kept, Workspace& work) {
  float tone[RUN], heard[RUN] = {}, direct = 0;
#pragma unroll
  for (int n = 0; n < RUN; ++n) tone[n] = work.heard[n][lane()];
  const uint32_t modes = uniform(block.modes);
  float2 next = {kept.phasors[0][0][lane()], kept.phasors[0][1][lane()]};
#pragma unroll 1
  for (uint32_t mode = 0; mode < modes; ++mode) {
    float2 z = next;
    const uint32_t following = min(mode + 1, modes - 1);
    next = {kept.phasors[following][0][lane()], kept.phasors[following][1][lane()]};
    const Resonator resonator = block.resonators[mode];
    const float tuning = fminf(desk.tuning(block.variety, mode), __fdividef(HIGHEST_ANGLE, fmaxf(resonator.exponent[1], 1e-9f)));
    const float2 growth = resonance::growth({tuning * resonator.exponent[0], tuning * resonator.exponent[1]});
    const float2 input = {tuning * resonator.input[0], tuning * resonator.input[1]};
    direct = fmaf(-0.5f, input.x, direct);
#pragma unroll
    for (int n = 0; n < RUN; ++n) {
      if (IS_WHOLE || n < count) z = resonance::advance(z, growth, input, tone[n]);
      heard[n] += z.x;
    }
    kept.phasors[mode][0][lane()] = z.x, kept.phasors[mode][1][lane()] = z.y;
  }
#pragma unroll
  for (int n = 0; n < RUN; ++n) work.heard[n][lane()] = fmaf(direct, tone[n], heard[n]);
}

__device__ __noinline__ void play(const EnsembleBlock& any_block, Desks& any_kept, uint32_t slice, int frames, float2* out) {
  const EnsembleBlock& block = *Inputs::in_global(&any_block);
  Desks& kept = *Inputs::in_global(&any_kept);
  Workspace& work = warp_workspace<Workspace>();
  const Unison& all = block.unison;
  const Desk desk = {slice * WARP + lane()};
  const uint32_t players = uniform(max(all.from.sounding, all.to.sounding));

  // A desk that has been silent starts at rest.
  const bool is_new = slice >= block.kept || desk.index >= all.from.sounding;
  if (__any_sync(ALL_LANES, is_new)) {
#pragma unroll 1
    for (int word = 0; word < sizeof(Desks) / sizeof(float); word += WARP)
      if (is_new) reinterpret_cast<float*>(&kept)[word + lane()] = 0;
  }
  const unison::Character character = unison::character_of(all, desk.index);
  const float2 from = unison::gains(character, all.from, all.from.gain * desk.nearness(block.manner));
  const float2 to = unison::gains(character, all.to, all.to.gain * desk.nearness(block.manner));
  work.gains[lane()] = {from.x, from.y, (to.x - from.x) * all.per_frame, (to.y - from.y) * all.per_frame};

#pragma unroll 1
  for (int first = 0; first < frames; first += RUN) {
    const int count = min(frames - first, RUN);
#pragma unroll
    for (int n = 0; n < RUN; ++n) work.heard[n][lane()] = 0;
    Player leader;
#pragma unroll 1
    for (uint32_t row = 0; row + slice * WARP < players; row += DESKS) {
      const Player player = derive(block, row + desk.index, frames);
      add_pulses(block, player, frames, first, work);
      if (row == 0) leader = player;
    }
    shape(block, desk, leader, first, count, kept, work);
    if (count == RUN) resonate<true>(block, desk, count, kept, work);
    else resonate<false>(block, desk, count, kept, work);
    __syncwarp();

    const int n = first + lane();
    float2 sum = {};
#pragma unroll 8
    for (int other = 0; other < WARP; ++other) {
      const float4 gain = work.gains[other];
      const float heard = work.heard[lane()][other];
      sum = {fmaf(heard, fmaf(n, gain.z, gain.x), sum.x), fmaf(heard, fmaf(n, gain.w, gain.y), sum.y)};
    }
    if (n < frames) out[n] = sum;
    __syncwarp();
  }
}

__device__ inline void render(const Inputs& in, Job job, float2* out) {
  const EnsembleBlock& block = in.record<EnsembleBlock>(job);
  static_assert(sizeof(Desks) % (WARP * sizeof(float)) == 0, "pages lie end to end");
  play(block, in.state<Desks>(block.memory)[block.pages[job.slice]], uniform(job.slice), uniform(in.frames), out);
}

}  // namespace ensemble
