// The sample oscillator: one warp renders one group, a player at a time. Lanes are frames, so nothing is summed across
// the warp. The twin of src/engine/sample/cpu.rs.
#pragma once
#include "sample/filter.cuh"
#include "sample/sinc.cuh"
#include "sample/tape.cuh"
#include "unison/player.cuh"

namespace sample {

// A pass applies this many taps, from a stretch of tape that has been fetched with its loop unrolled.
constexpr int PASS_TAPS = 128, TAPS_AT_ONCE = 4, FETCHED = 1024;
// The lanes of a pass lie within this many frames of each other. A very fast tape takes several passes.
constexpr int PASS_SPAN = FETCHED - PASS_TAPS;

struct Workspace {
  float2 fetched[FETCHED];
  float2 sum[MAX_FRAMES];
};

// The position at frame n is position + n (step + n chirp).
struct Motion {
  int64_t position, step, chirp;

  __device__ int64_t at(int n) const { return position + n * (step + n * chirp); }

  __device__ float stretch(int frames) const { return clamp(float(max(step, step + 2 * frames * chirp)) * 0x1p-32f, 1, MOST_STRETCH); }
};

__device__ inline Motion motion_of(const Playback& playback, const unison::Character& player, int frames) {
  const Unison& note = playback.unison;
  const unison::Motion own = unison::motion(note, player, frames);
  const int64_t cycle = playback.cycle_frames, dice = player.index ? hash(hash(note.seed) ^ player.index) : 0;
  return {playback.position + dice * playback.scatter_frames + cycle * unison::lead(note, player),
          playback.step + cycle * int(own.step - note.step), playback.chirp + cycle * int(own.chirp - note.chirp)};
}

// Which frames of the tape the workspace holds. A player's whole block is fetched at once, if it fits.
struct Fetched {
  int first, end;
};

// Adds some of a pass's taps to its sum. `frames[k]` lies `first_tap + k - fraction` frames from the position.
template <bool IS_MIDDLE>
__device__ inline void apply(const float2* frames, int begin, int end, int first_tap, float fraction, float spacing, float2& sum) {
  float tap = first_tap + begin;
#pragma unroll 1
  for (int k = begin; k < end; k += TAPS_AT_ONCE, tap += TAPS_AT_ONCE) {
    const float radians = (tap - fraction) * (PI * spacing);
#pragma unroll
    for (int i = 0; i < TAPS_AT_ONCE; ++i) {
      const float share = IS_MIDDLE ? weight((tap + i - fraction) * spacing) : outer_weight(fmaf(i, PI * spacing, radians));
      sum = {fmaf(share, frames[k + i].x, sum.x), fmaf(share, frames[k + i].y, sum.y)};
    }
  }
}

// Each lane's own position on the tape, through the sinc. The block needs no frame after `last_whole` and its taps.
__device__ inline float2 interpolate(const Playback& playback, Fetched& held, int last_whole, int64_t position, float stretch) {
  float2* fetched = warp_workspace<Workspace>().fetched;
  const int whole = position >> 32, reach = TAPS_AT_ONCE * uniform(__float2int_ru(ZERO_CROSSINGS / TAPS_AT_ONCE * stretch));
  const int lowest = __reduce_min_sync(ALL_LANES, whole), highest = __reduce_max_sync(ALL_LANES, whole);
  const float fraction = float(uint32_t(position)) * 0x1p-32f, spacing = __frcp_rn(stretch);
  float2 sum = {};
  for (int first = lowest; first <= highest; first += PASS_SPAN) {
    const int span = min(highest - first + 1, PASS_SPAN);
    const bool is_mine = uint32_t(whole - first) < span;
    for (int tap = 1 - reach; tap <= reach; tap += PASS_TAPS) {
      const int taps = min(reach + 1 - tap, PASS_TAPS), from = first + tap;
      if (from < held.first || from + span + taps - 1 > held.end) {
        held = {from, min(max(last_whole, highest) + reach + 1, from + FETCHED)};
        __syncwarp();
        Reader{playback.tape, playback.sample}.fetch(from, held.end - from, fetched);
        __syncwarp();
      }
      const float2* own = fetched + (from - held.first) + (is_mine ? whole - first : 0);
      const int middle = min(max(1 - TAPS_AT_ONCE - tap, 0), taps), after = min(max(1 + TAPS_AT_ONCE - tap, 0), taps);
      float2 pass = {};
      apply<false>(own, 0, middle, tap, fraction, spacing, pass);
      apply<true>(own, middle, after, tap, fraction, spacing, pass);
      apply<false>(own, after, taps, tap, fraction, spacing, pass);
      if (is_mine) sum = sum + pass;
    }
  }
  return sum * spacing;
}

// Puts a group's sum through its filter and its zone's gains.
__device__ inline void finish(const Inputs& in, const Playback& playback, uint32_t group, int frames, float2* out) {
  Workspace& space = warp_workspace<Workspace>();
  const Filter& filter = playback.filter;
  __syncwarp();
  if (uniform(filter.is_on))
    run_filter(filter, in.state<float>(filter.pages) + group * FILTER_PAGE_WORDS, group >= filter.first_fresh, space.sum, frames);
  const float2 from = {playback.gains[0][0], playback.gains[0][1]}, to = {playback.gains[1][0], playback.gains[1][1]};
#pragma unroll 1
  for (int first = 0, n = lane(); first < frames; first += WARP, n += WARP) {
    const float2 gain = lerp(from, to, n * playback.unison.per_frame) * __saturatef(fmaf(playback.rise[1], n, playback.rise[0]));
    out[n] = {space.sum[n].x * gain.x, space.sum[n].y * gain.y};
  }
  __syncwarp();
}

__device__ __noinline__ void render(Inputs in, Job job, float2* out) {
  const Playback& playback = in.record<Playback>(job);
  const Unison& note = playback.unison;
  float2* sum = warp_workspace<Workspace>().sum;
  const int frames = uniform(in.frames);
  const uint32_t first_player = uniform(job.slice), groups = uniform(playback.groups), sounding = uniform(max(note.from.sounding, note.to.sounding));
  Fetched held = {};
  __syncwarp();
  for (uint32_t index = first_player; index < sounding; index += groups) {
    const unison::Character player = unison::character_of(note, index);
    const float2 from = unison::gains(player, note.from, note.from.gain), to = unison::gains(player, note.to, note.to.gain);
    const Motion motion = motion_of(playback, player, frames);
    const int last_whole = uniform(motion.at(frames - 1) >> 32);
#pragma unroll 1
    for (int first = 0; first < frames; first += WARP) {
      const int n = first + lane();
      const float2 sound = interpolate(playback, held, last_whole, motion.at(min(n, frames - 1)), motion.stretch(frames));
      const float2 gain = lerp(from, to, n * note.per_frame), before = index == first_player ? float2{} : sum[n];
      sum[n] = {fmaf(sound.x, gain.x, before.x), fmaf(sound.y, gain.y, before.y)};
    }
  }
  finish(in, playback, first_player, frames, Inputs::in_global(out));
}

}  // namespace sample
