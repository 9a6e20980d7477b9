// One player's block, derived from its index. The twin of src/engine/unison/player.rs, which explains it.
// Whatever reaches the phase must match that file operation for operation.
#pragma once
#include "common.cuh"

namespace unison {

// The phase at frame n is phase + n (step + n chirp).
struct Motion {
  uint32_t phase, step, chirp;

  __device__ uint32_t at(uint32_t n) const { return phase + n * (step + n * chirp); }

  __device__ Motion of_lane(int other) const {
    return {__shfl_sync(ALL_LANES, phase, other), __shfl_sync(ALL_LANES, step, other), __shfl_sync(ALL_LANES, chirp, other)};
  }
};

// A slow oscillator with its own phase and rate.
struct Wave {
  uint32_t phase, rate;

  __device__ float place(uint32_t clock) const { return float(int(phase + rate * clock)); }

  __device__ float sine(uint32_t clock) const {
    const float x = place(clock) * 0x1p-31f, square = x * x;
    return fmaf(-x, square, x) * fmaf(fmaf(SINE_4, square, SINE_2), square, SINE_0);
  }

  // In units of ARC.
  __device__ float arcs(uint32_t clock) const { return place(clock) * (0x1p31f - fabsf(place(clock))); }
};

static_assert(ARC == 0x1p-60f);

__device__ inline uint32_t near_rate(uint32_t bits) { return CLOCK_UNIT * 3 / 4 + (bits >> 21); }
__device__ inline uint32_t wide_rate(uint32_t bits) { return CLOCK_UNIT / 2 + (bits >> 20); }

__device__ inline uint32_t to_phase(float turns) { return __float_as_uint(turns - rintf(turns) + 3) << 10; }

__device__ inline uint32_t share_of(uint64_t integral, int share) { return integral * uint64_t(int64_t(share)) >> 32; }

struct Character {
  uint32_t index, own;
  Wave vibrato, slow_drift, fast_drift, tremolo, pan_drift;
  float lateness, half_life_s, swell, stray_side, rank, side;
  bool flat;
};

__device__ inline Character character_of(const Unison& unison, uint32_t index) {
  Character t;
  t.index = index;
  t.own = hash(unison.seed + index);
  const uint32_t bits[] = {t.own * WAVE_DRAW_0, t.own * WAVE_DRAW_1, t.own * WAVE_DRAW_2, t.own * WAVE_DRAW_3, t.own * WAVE_DRAW_4};
  t.vibrato = {bits[1], near_rate(bits[0])};
  t.slow_drift = {bits[2], wide_rate(bits[1])};
  t.fast_drift = {bits[3], wide_rate(bits[2]) + CLOCK_UNIT};
  t.tremolo = {bits[4], near_rate(bits[3])};
  t.pan_drift = {bits[0], wide_rate(bits[4])};
  t.lateness = index ? fmaf(float(int(t.own * LATENESS_DRAW)), 0x1p-32f, 0.5f) : 0;
  t.half_life_s = fmaf(float(int(t.own * HALF_LIFE_DRAW)), 0x1p-31f, MEAN_HALF_LIFE_S);
  t.swell = bipolar(t.own * SWELL_DRAW);
  t.stray_side = bipolar(t.own << 16);
  const uint32_t pair = (index + unison.count % 2) / 2, shared = hash(~unison.seed - pair);
  if (unison.count <= SMALL_UNISON) {
    t.rank = float(2 * pair + 1 - unison.count % 2) * unison.rank_step;
    t.flat = index & 1;
    t.side = pair & 1 ? -t.rank : t.rank;
  } else {
    t.rank = float(shared >> 16) * 0x1p-16f;
    t.flat = (index ^ shared) & 1;
    t.side = bipolar(shared << 16);
  }
  if (index & 1) t.side = -t.side;
  return t;
}

__device__ inline float vibrato_turns(const Character& t, const Endpoint& at) { return at.vibrato_turns * t.vibrato.sine(at.vibrato_clock); }

__device__ inline float drift_turns(const Character& t, const Endpoint& at) {
  return at.drift_turns * (ARC / (SLOW_DRIFT_WEIGHT + 1)) * fmaf(SLOW_DRIFT_WEIGHT, t.slow_drift.arcs(at.drift_clock), t.fast_drift.arcs(at.drift_clock));
}

// The most that `gains` gives for a level of 1.
__device__ inline float highest_gain(const Endpoint& at) { return 1.415f * (1 + at.envelope) * (1 + fabsf(at.blend)) * (1 + at.tremolo); }

// Left and right.
__device__ inline float2 gains(const Character& t, const Endpoint& at, float level) {
  const float entered = __saturatef(fmaf(ENTRY_PARTS, __fdividef(at.age_s + LEAST_DELAY_S, fmaf(at.delay_s, t.lateness, LEAST_DELAY_S)), 1 - ENTRY_PARTS));
  const float progress = __fdividef(at.age_s - t.half_life_s, at.age_s + t.half_life_s);
  float gain = t.index < at.sounding ? level * entered : 0;
  gain *= fmaf(at.envelope * t.swell, progress, 1);
  gain *= fmaf(at.blend, fmaf(2, t.rank, -1), 1);
  gain *= fmaf(at.tremolo * ARC, t.tremolo.arcs(at.tremolo_clock), 1);
  const float wander = at.pan_drift * ARC * t.pan_drift.arcs(at.drift_clock);
  const float pan = clamp(fmaf(at.spread, t.side, fmaf(at.stray_pan, t.stray_side, wander)), -1, 1);
  const float square = pan * pan, middle = fmaf(fmaf(PAN_COSINE_4, square, PAN_COSINE_2), square, 1);
  const float lean = fmaf(PAN_SINE_3, square, PAN_SINE_1);
  return {gain * fmaf(-pan, lean, middle), gain * fmaf(pan, lean, middle)};
}

__device__ inline int detune_share(const Unison& unison, const Character& t) {
  const float place = t.rank * fmaf(fmaf(unison.spacing[2], t.rank, unison.spacing[1]), t.rank, unison.spacing[0]);
  return __float_as_uint(fmaf(place, 65535, 0x1p23f)) & 0xffff;
}

__device__ inline int stray_share(const Character& t) { return int(t.own) >> 16; }

__device__ inline uint32_t start_phase(const Unison& unison, const Character& t) {
  const uint32_t start = uint32_t(unison.scatter * (t.index * t.index) >> 32) + (t.vibrato.phase >> 16) * unison.jitter + unison.seed;
  return uint32_t(int(start) >> 16) * unison.phase_share;
}

__device__ inline int64_t lead(const Unison& unison, const Character& t) {
  auto turns = [](uint64_t integral, int share) { return (int64_t(integral) >> 16) * share >> 16; };
  const float wobble = vibrato_turns(t, unison.from) + drift_turns(t, unison.from);
  return int(start_phase(unison, t)) + turns(t.flat ? unison.flat : unison.sharp, detune_share(unison, t)) + turns(unison.stray, stray_share(t)) +
         int64_t(wobble * 0x1p32f);
}

// With only the share of its vibrato and drift that `eased(turns, end)` leaves at the block's start, 0, and its end, 1.
template <class Eased>
__device__ inline Motion motion(const Unison& unison, const Character& t, int frames, Eased eased) {
  const int detune = detune_share(unison, t), stray = stray_share(t);
  const float vibrato_from = eased(vibrato_turns(t, unison.from), 0), vibrato_to = eased(vibrato_turns(t, unison.to), 1);
  const float wobble_from = vibrato_from + eased(drift_turns(t, unison.from), 0), wobble_to = vibrato_to + eased(drift_turns(t, unison.to), 1);
  const float offset = fmaf(float(detune), t.flat ? unison.flat_step : unison.sharp_step, float(stray) * unison.stray_step);
  const float pace = float(t.vibrato.rate);
  const int chirp = __float2int_rn(fmaf(pace * pace * unison.vibrato_curve, vibrato_from + vibrato_to, offset * unison.glide));
  const int step = __float2int_rn(fmaf(wobble_to - wobble_from, 0x1p32f * unison.per_frame, offset));
  const uint32_t phase = unison.phase + start_phase(unison, t) + share_of(t.flat ? unison.flat : unison.sharp, detune) +
                         share_of(unison.stray, stray) + to_phase(wobble_from);
  return {phase, unison.step + step - uint32_t(chirp) * frames, unison.chirp + chirp};
}

__device__ inline Motion motion(const Unison& unison, const Character& t, int frames) {
  return motion(unison, t, frames, [](float turns, int) { return turns; });
}

}  // namespace unison
