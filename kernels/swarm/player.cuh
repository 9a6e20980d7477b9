// One oscillator's block, derived from its index. The twin of src/engine/swarm/player.rs, which explains it.
// Whatever reaches the phase must match that file operation for operation.
#pragma once
#include "common.cuh"

namespace swarm {

// phase(n) = phase + n (step + n chirp); gain(n) = gain + n slope.
struct alignas(16) Player {
  uint32_t phase, step, chirp, unused;
  float left, right, left_slope, right_slope;
};

__device__ inline uint32_t draw(uint32_t own, uint32_t odd) {
  const uint32_t x = own * odd;
  return x ^ x >> 15;
}

__device__ inline float wave(uint32_t dice, uint32_t rate, uint32_t clock) {
  const float x = bipolar(dice + rate * clock), square = x * x;
  return fmaf(-x, square, x) * fmaf(fmaf(0.4396f, square, -2.0051f), square, 3.1405f);
}

__device__ inline uint32_t near_rate(uint32_t dice) { return CLOCK_UNIT * 3 / 4 + dice % (CLOCK_UNIT / 2); }
__device__ inline uint32_t wide_rate(uint32_t dice) { return CLOCK_UNIT / 2 + dice % CLOCK_UNIT; }

__device__ inline uint32_t to_phase(float turns) { return __float_as_uint(turns - rintf(turns) + 3) << 10; }

__device__ inline uint32_t share_of(uint64_t integral, int share) { return integral * uint64_t(int64_t(share)) >> 32; }

struct Traits {
  uint32_t own, vibrato, slow_drift, fast_drift, tremolo, pan_drift, stray, entry;
  float rank, side;
  bool flat, first;
};

__device__ inline Traits traits_of(const Swarm& swarm, uint32_t index) {
  Traits t;
  t.own = hash(swarm.seed + index);
  t.vibrato = draw(t.own, 0x9e3779b1u);
  t.slow_drift = draw(t.own, 0x85ebca77u);
  t.fast_drift = draw(t.own, 0xc2b2ae3du);
  t.tremolo = draw(t.own, 0x27d4eb2fu);
  t.pan_drift = draw(t.own, 0x165667b1u);
  t.stray = draw(t.own, 0xd3a2646du);
  t.entry = draw(t.own, 0xfd7046c5u);
  t.first = index == 0;
  const uint32_t pair = (index + swarm.count % 2) / 2, dice = hash(~swarm.seed - pair);
  const bool small = swarm.count <= SMALL_UNISON;
  t.rank = small ? float(2 * pair + 1 - swarm.count % 2) * swarm.rank_step : float(dice >> 16) * 0x1p-16f;
  t.flat = (index ^ (small ? 0 : dice)) & 1;
  t.side = small ? (pair & 1 ? -t.rank : t.rank) : bipolar(dice << 16);
  if (index & 1) t.side = -t.side;
  return t;
}

__device__ inline float vibrato_turns(const Traits& t, const Moment& at) {
  return at.vibrato_turns * wave(t.vibrato, near_rate(t.vibrato), at.vibrato_clock);
}

__device__ inline float drift_turns(const Traits& t, const Moment& at) {
  const float slow = wave(t.slow_drift, wide_rate(t.slow_drift), at.drift_clock);
  const float fast = wave(t.fast_drift, wide_rate(t.fast_drift) + CLOCK_UNIT, at.drift_clock);
  return at.drift_turns * fmaf(0.75f, slow, 0.25f * fast);
}

__device__ inline float2 gains(const Traits& t, const Moment& at, uint32_t index) {
  const float lot = float(t.entry >> 16) * 0x1p-16f, delay_s = t.first ? 0 : at.delay_s * lot;
  const float entered = __saturatef(fmaf(4, __fdividef(at.age_s + 1e-4f, delay_s + 1e-4f), -3));
  const float half_life_s = fmaf(float(t.entry & 0xff), 1.f / 128, 0.1f);
  const float progress = __fdividef(at.age_s - half_life_s, at.age_s + half_life_s);
  float gain = index < at.sounding ? at.gain * entered : 0;
  gain *= fmaf(at.envelope * bipolar(t.entry << 16), progress, 1);
  gain *= fmaf(at.blend, fmaf(2, t.rank, -1), 1);
  gain *= fmaf(at.tremolo, wave(t.tremolo, near_rate(t.tremolo), at.tremolo_clock), 1);
  const float wander = at.pan_drift * wave(t.pan_drift, wide_rate(t.pan_drift), at.drift_clock);
  const float pan = clamp(fmaf(at.spread, t.side, fmaf(at.stray_pan, bipolar(t.stray << 16), wander)), -1, 1);
  const float square = pan * pan, middle = fmaf(fmaf(0.0155f, square, -0.3084f), square, 1);
  const float lean = pan * fmaf(-0.0783f, square, 0.7854f);
  return {gain * (middle - lean), gain * (middle + lean)};
}

// `weights` scales the gains at the block's start and end.
__device__ inline Player player(const Swarm& swarm, uint32_t index, int frames, float2 weights) {
  const Traits t = traits_of(swarm, index);
  const float per_frame = swarm.per_frame;
  const float place = t.rank * fmaf(fmaf(swarm.spacing[2], t.rank, swarm.spacing[1]), t.rank, swarm.spacing[0]);
  const int detune = __float_as_uint(fmaf(place, 65535, 0x1p23f)) & 0xffff, stray = int(t.stray) >> 16;
  const uint32_t start = uint32_t(swarm.scatter * (index * index) >> 32) + (t.own >> 16) * swarm.jitter + swarm.seed;
  const float vibrato_from = vibrato_turns(t, swarm.from), vibrato_to = vibrato_turns(t, swarm.to);
  const float wobble_from = vibrato_from + drift_turns(t, swarm.from), wobble_to = vibrato_to + drift_turns(t, swarm.to);
  const float offset = fmaf(float(detune), t.flat ? swarm.flat_step : swarm.sharp_step, float(stray) * swarm.stray_step);
  const float pace = float(near_rate(t.vibrato));
  const int chirp = __float2int_rn(fmaf(pace * pace * swarm.vibrato_curve, vibrato_from + vibrato_to, offset * swarm.glide));
  const int step = __float2int_rn(fmaf(wobble_to - wobble_from, 0x1p32f * per_frame, offset));
  const float2 from = gains(t, swarm.from, index), to = gains(t, swarm.to, index);
  Player p;
  p.phase = swarm.phase + uint32_t(int(start) >> 16) * swarm.phase_share + share_of(t.flat ? swarm.flat : swarm.sharp, detune) +
            share_of(swarm.stray, stray) + to_phase(wobble_from);
  p.step = swarm.step + step - uint32_t(chirp) * frames;
  p.chirp = swarm.chirp + chirp;
  p.unused = 0;
  p.left = from.x * weights.x;
  p.right = from.y * weights.x;
  p.left_slope = fmaf(to.x, weights.y, -p.left) * per_frame;
  p.right_slope = fmaf(to.y, weights.y, -p.right) * per_frame;
  return p;
}

}  // namespace swarm
