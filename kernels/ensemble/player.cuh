// A desk's seat and size, and a player's way into the note. The twin of src/engine/ensemble/player.rs, which explains it.
#pragma once
#include "unison/player.cuh"

namespace ensemble {

__device__ inline float fraction(uint32_t bits) { return float(int(bits >> 8)) * 0x1p-24f; }

__device__ inline float rise(float age_s, float time_s) {
  const float x = __saturatef(__fdividef(age_s, time_s));
  return x * x * (3 - 2 * x);
}

struct Desk {
  uint32_t index;

  __device__ float distance() const { return fraction(index * DISTANCE_STEP); }

  __device__ float tuning(float variety, uint32_t mode) const {
    return 1 + variety * (bipolar(index * SIZE_STEP) + MODE_STRAY * bipolar(hash(index * (2 * mode + 1) * SIZE_STEP)));
  }

  __device__ float smoothing(const EnsembleBlock& block) const {
    const float angle = __fdividef(block.corner, 1 + block.manner.duller * distance());
    return 1 - __fdividef(1, 1 + angle * (1 + 0.5f * angle));
  }

  __device__ float nearness(const Manner& manner) const { return __fdividef(1, 1 + manner.farther * distance()); }
};

struct Player {
  unison::Motion motion;
  float effort, effort_slope;

  __device__ float effort_at(int n) const { return fmaf(n, effort_slope, effort); }
};

__device__ inline Player derive(const EnsembleBlock& block, uint32_t index, int frames) {
  const Unison& all = block.unison;
  const Manner& manner = block.manner;
  const Desk desk = {index % uint32_t(DESKS)};
  const uint32_t own = hash(~all.seed ^ index);
  auto draw = [&](uint32_t odd) { return fraction(own * odd); };
  const float lateness_s = (index ? manner.entry_s * draw(ENTRY_DRAW) : 0) + manner.delay_s * desk.distance();
  const float ages_s[] = {all.from.age_s - lateness_s, all.to.age_s - lateness_s};

  const float wait_s = manner.vibrato_delay_s * (0.5f + draw(WAIT_DRAW));
  const float ease[] = {rise(ages_s[0] - wait_s, VIBRATO_RISE_S), rise(ages_s[1] - wait_s, VIBRATO_RISE_S)};
  unison::Motion motion = unison::motion(all, unison::character_of(all, index), frames, [&](float turns, int end) { return ease[end] * turns; });

  const float time_s = LEAST_SCOOP_S * (1 + 2 * draw(SCOOP_TIME_DRAW));
  const float depth = manner.scoop_hz * time_s * (1.0f / 3) * ((1 + SHARPEST_SCOOP) * draw(SCOOP_DRAW) - SHARPEST_SCOOP);
  auto scoop_turns = [&](float age_s) {
    const float rest = fmaxf(1 - __fdividef(age_s, time_s), 0);
    return depth * rest * rest * rest;
  };
  const float first = scoop_turns(ages_s[0]), middle = scoop_turns(0.5f * (ages_s[0] + ages_s[1])), last = scoop_turns(ages_s[1]);
  const float step = (4 * middle - 3 * first - last) * 0x1p32f * all.per_frame;
  const float chirp = 2 * (first - 2 * middle + last) * 0x1p32f * all.per_frame * all.per_frame;

  constexpr int LAST_TAP = (SLIDE_TAPS - 1) << 16;
  const float slowness = index ? 0.15f + 0.85f * draw(SLIDE_DRAW) : 0.5f;
  const int lag = min(__float2int_rn((slowness + manner.seat_share * (desk.distance() - slowness)) * LAST_TAP), LAST_TAP - 1), share = lag & 0xffff;
  const SlideTap near = block.taps[lag >> 16], far = block.taps[(lag >> 16) + 1];
  auto between = [&](float near, float far) { return near + (far - near) * (share * 0x1p-16f); };

  motion.phase += unison::to_phase(first + manner.take_turns * bipolar(hash(manner.take ^ own))) + uint32_t(near.integral >> 16) +
                  unison::share_of(far.integral - near.integral, share);
  motion.step += __float2int_rn(step + between(near.step, far.step));
  motion.chirp += __float2int_rn(chirp + between(near.chirp, far.chirp));

  const float rise_s = LEAST_RISE_S + manner.entry_s * draw(RISE_DRAW);
  const float from = index < all.from.sounding ? rise(ages_s[0], rise_s) : 0, to = index < all.to.sounding ? rise(ages_s[1], rise_s) : 0;
  return {motion, from, (to - from) * all.per_frame};
}

}  // namespace ensemble
