// What a slot plays in one block. The twin of src/engine/spectral/stage.rs, operation for operation.
#pragma once
#include "unison/player.cuh"

namespace spectral {

__device__ inline float amplitude_of(Cell cell) { return __uint_as_float(cell.packed & ~PHASE_MASK); }

__device__ inline float exact_exp2(float x) {
  const float rounded = x + ROUNDER, y = (x - (rounded - ROUNDER)) * 0.693147180559945f;
  const float high = fmaf(fmaf(fmaf(1.f / 720, y, 1.f / 120), y, 1.f / 24), y, 1.f / 6);
  return fmaf(fmaf(fmaf(high, y, 0.5f), y, 1), y, 1) * __uint_as_float(__float_as_uint(rounded) + 127 << 23);
}

struct FramePair {
  const float* frames[2];
  float share;

  __device__ FramePair(const FrameReader& reader, const float* words, float at) {
    const float last = reader.last_frame;
    at = fmaxf(last - fabsf(last - fabsf(at)), 0);
    for (int i = 0; i < 2; ++i) frames[i] = words + min(uint32_t(at) + i, reader.last_frame) * reader.words;
    share = at - floorf(at);
  }

  __device__ const float* frame(int which) const { return Inputs::in_global(frames[which]); }

  __device__ Cell cell(int which, uint32_t slot) const { return reinterpret_cast<const Cell*>(frame(which) + FRAME_HEADER)[slot]; }

  __device__ float envelope(float pitch) const {
    const float place = clamp((pitch - ENVELOPE_PITCH) * 12, 0, ENVELOPE_BANDS - 1.5f), rest = place - floorf(place);
    const float *before = frame(0) + int(place), *after = frame(1) + int(place);
    return lerp(lerp(before[0], before[1], rest), lerp(after[0], after[1], rest), share);
  }
};

struct Staged {
  float2 ratio, gain;
  uint32_t birth;
  bool is_born;
};

// What staging a slot needs from device memory. It is fetched a round ahead, so that nothing waits for it.
struct Fetched {
  FramePair pair;
  Cell before, after;
  float4 held;
};

struct Stager {
  const Bank bank;  // a copy: through a reference, every store would have its fields loaded again
  const float* own;
  float place, at, imprint;
  FramePair unblurred, other;
  bool is_fresh;

  static __device__ const float* words_of(const Inputs& in, const FrameReader& reader) {
    return reader.is_live ? in.state<float>(reader.live) : in.asset<float>(reader.recording);
  }

  __device__ Stager(const Inputs& in, const Bank& bank, uint32_t group, bool is_fresh)
      : bank(bank),
        own(words_of(in, bank.own)),
        place(bipolar(group * GOLDEN_TURN)),
        at(fmaf(0.5f * place, bank.own.spread, bank.own.at)),
        imprint(lerp(bank.imprint, 1.f, bank.imprint_spread * fabsf(place))),
        unblurred(bank.own, own, at),
        other(bank.other, words_of(in, bank.other), fmaf(0.5f * place, bank.other.spread, bank.other.at)),
        is_fresh(is_fresh) {}

  __device__ float movement(float pitch) const { return fmaf(bank.stretch, pitch - bank.root, bank.shift); }

  __device__ Fetched fetch(uint32_t slot, const float4& kept) const {
    FramePair pair = unblurred;
    if (bank.own.blur != 0) {
      const uint32_t bits = hash(slot + 1);
      const float wander = fmaf(fabsf(bipolar(bits + bank.blur_clock * (BLUR_RATES + bits % BLUR_RATES))), 2, -1);
      pair = FramePair(bank.own, own, fmaf(wander, bank.own.blur, at));
    }
    return {pair, pair.cell(0, slot), pair.cell(1, slot), is_fresh ? float4{} : kept};
  }

  struct Reading {
    float pitch, amplitude;
  };

  // The phase, at the block's start, of a partial that has just been read.
  __device__ uint32_t birth_phase(const Fetched& fetched, float pitch) const {
    const auto& [pair, before, after, held] = fetched;
    if (!(before.packed | after.packed)) return 0;
    const float since = before.packed ? pair.share : pair.share - 1;
    return ((before.packed ? before : after).packed << 32 - PHASE_BITS) + unison::to_phase(exact_exp2(pitch) * fmaf(since, bank.hop_s, -bank.travel_s));
  }

  __device__ Reading read(const Fetched& fetched) const {
    const auto& [pair, before, after, held] = fetched;
    const float per_peak = fminf(pair.frame(0)[ENVELOPE_BANDS], pair.frame(1)[ENVELOPE_BANDS]);
    if (!(before.packed | after.packed)) return {};
    const float known = before.packed ? before.pitch : after.pitch, pitch = lerp(known, after.packed ? after.pitch : known, pair.share);

    float amplitude = lerp(amplitude_of(before), amplitude_of(after), pair.share);
    amplitude *= __saturatef(fmaf(amplitude * per_peak, bank.thinning, -1));
    if (bank.keep != 0 || bank.envelope_shift != 0 || imprint != 0) {
      const float lookup = pitch + fmaf(bank.keep, movement(pitch), bank.envelope_shift);
      float wanted = pair.envelope(lookup);
      if (imprint != 0) wanted = lerp(wanted, other.envelope(lookup), imprint);
      amplitude *= exact_exp2(fminf(wanted - pair.envelope(pitch), MOST_LIFT));
    }
    return {pitch, amplitude};
  }

  __device__ Staged stage(const Fetched& fetched, float4& kept) const {
    const Held last = {fetched.held.x, fetched.held.y, fetched.held.z, fetched.held.w};
    const Reading now = read(fetched);
    const float follow = is_fresh ? 1 : bank.follow;
    Held held;
    if (last.amplitude == 0) held = {now.pitch, now.amplitude * follow};
    else if (now.amplitude == 0 || fabsf(now.pitch - last.pitch) > LEAP_OCTAVES)
      held = {last.pitch, last.amplitude < LINGERING_SHARE * now.amplitude ? 0 : last.amplitude * (1 - follow)};
    else held = {lerp(last.pitch, now.pitch, follow), lerp(last.amplitude, now.amplitude, follow)};
    if (held.amplitude < SILENT_AMPLITUDE) held.amplitude = 0;

    const float moved = held.pitch + movement(held.pitch);
    const float tilt = exact_exp2(fminf(fmaf(bank.tilt, fmaxf(moved - bank.root, 0), bank.tilt_level), MOST_TILT));
    const float fade = __saturatef((bank.ceiling - moved) * (1 / FADE_OCTAVES));
    held.ratio = exact_exp2(moved - MIDDLE_PITCH);
    held.gain = held.amplitude * tilt * fade * bank.gain;
    kept = {held.pitch, held.amplitude, held.ratio, held.gain};
    const bool is_born = last.gain == 0;
    const uint32_t birth = is_born && held.gain != 0 ? birth_phase(fetched, now.pitch) : 0;
    return {{is_born ? held.ratio : last.ratio, held.ratio}, {bank.is_onset ? held.gain : last.gain, held.gain}, birth, is_born};
  }
};

}  // namespace spectral
