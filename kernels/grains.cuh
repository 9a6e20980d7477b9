// Grains: one warp plays one page. The twin of src/engine/grains/cpu.rs.
//
// Lanes are first grains, which they move on and set out, and then frames. So a grain's reads lie side by side, and nothing
// is summed across the warp.
#pragma once
#include "common.cuh"

namespace grains {

constexpr int ONE = 1 << GRAIN_FRACTION_BITS;
// How many grains ahead a warp asks for their frames. For all the warps of an Orin, that is a fifth of its cache.
constexpr int PREFETCHED = 3;

// A grain that sounds in this block. At frame n it is `fraction + n (step + n chirp)` past the word `first`.
struct __align__(16) Playing {
  int first, fraction, step, chirp;
  float rising, rise, falling, fall;
  float2 gain, slope;
};

struct Workspace {
  Playing playing[PAGE_GRAINS];
};

// Moves a grain on by a block, and returns whether it sounds in that.
__device__ inline bool advance(const CloudPage& cloud, Grain& grain, int frames, Playing& playing) {
  const PyramidLevel level = cloud.levels[grain.level];
  auto step_at = [&](const CloudEnd& end) { return int(clamp(grain.ratio * end.pace, -FASTEST_GRAIN, FASTEST_GRAIN) * ONE); };
  auto gain_at = [&](const CloudEnd& end) { return grain.rank < end.share ? end.gain * fmaxf(end.boost * grain.per_boost, 1) : 0; };
  const int step = step_at(cloud.from), chirp = (step_at(cloud.to) - step) / (2 * frames);
  const float from = gain_at(cloud.from), to = gain_at(cloud.to), slope = __fdividef(to - from, frames), left = grain.duration - grain.age;
  playing = {int(level.first) + grain.frame, grain.fraction, step, chirp, grain.age * grain.rise, grain.rise, left * grain.fall, -grain.fall,
             {from * grain.gains[0], from * grain.gains[1]}, {slope * grain.gains[0], slope * grain.gains[1]}};
  const int offset = grain.fraction + frames * (step + frames * chirp), frame = (grain.frame + (offset >> GRAIN_FRACTION_BITS)) % int(level.frames);
  grain.frame = frame < 0 ? frame + level.frames : frame;
  grain.fraction = offset & ONE - 1;
  grain.age += frames;
  return left > 0 && (from != 0 || to != 0);
}

// Stores a block's births, moves every grain on, and lists those that sound. Returns how many do.
__device__ __noinline__ int set_out(Inputs in, const CloudPage& any_cloud, int frames) {
  const CloudPage& cloud = *Inputs::in_global(&any_cloud);
  Grain* page = in.state<Grain>(cloud.page);
  const Grain* births = reinterpret_cast<const Grain*>(&cloud + 1);
  const int kept = cloud.kept, count = uniform(kept + cloud.born);
  int listed = 0;
#pragma unroll 1
  for (int first = 0, index = lane(); first < count; first += WARP, index += WARP) {
    const int own = min(index, count - 1);
    Grain grain = *(own < kept ? page + own : births + (own - kept));
    Playing playing;
    const bool sounds = advance(cloud, grain, frames, playing) && index < count;
    __syncwarp();
    // Only the first 16 bytes of an old one change.
    if (index < kept) reinterpret_cast<uint4&>(page[index]) = {uint32_t(grain.frame), uint32_t(grain.fraction), __float_as_uint(grain.age), grain.level};
    else if (index < count) page[index] = grain;
    const uint32_t sounding = __ballot_sync(ALL_LANES, sounds);
    if (sounds) warp_workspace<Workspace>().playing[listed + __popc(sounding & (1u << lane()) - 1)] = playing;
    listed += __popc(sounding);
  }
  return listed;
}

// One side of a frame, plus 2²³ and the bias. `lift` is the bits of 2²³. Differences of these are exact.
template <int SIDE>
__device__ inline float lifted(uint32_t word, uint32_t lift) { return __uint_as_float(__byte_perm(word, lift, SIDE ? 0x7632 : 0x7610)); }

// The weights sum to 1, so the second tap needs none.
template <int SIDE>
__device__ inline float interpolate(const uint32_t (&taps)[4], uint32_t lift, float first, float third, float fourth) {
  const float second = lifted<SIDE>(taps[1], lift);
  const float rest = fmaf(third, lifted<SIDE>(taps[2], lift) - second, second - (0x1p23f + WORD_BIAS));
  return fmaf(first, lifted<SIDE>(taps[0], lift) - second, fmaf(fourth, lifted<SIDE>(taps[3], lift) - second, rest));
}

// Grains start anywhere in a recording that is far larger than the cache, so each is asked for well before its turn.
// That takes in the taps beyond both its ends, since one word that is missing makes the warp wait as long as all would.
__device__ inline void prefetch(const uint32_t* words, int index, int frames) {
  const Playing& grain = warp_workspace<Workspace>().playing[index];
  const int frame = lane() * (frames + 16) / WARP - 4;
  asm volatile("prefetch.global.L2 [%0];" ::"l"(words + (grain.first + (frame * grain.step >> GRAIN_FRACTION_BITS))));
}

// A lane has one frame in each of so many rows.
template <int ROWS>
__device__ __noinline__ void play(const uint32_t* any_words, int count, int frames, float2* out) {
  const uint32_t* words = Inputs::in_global(any_words);
  constexpr float CURVE = SPLINE_CURVATURE;
  // If the compiler knew it for a constant, it would spend a move on the selector of each permutation.
  const uint32_t lift = uniform(__float_as_uint(0x1p23f) | count >> 31);
  int frame[ROWS];
  float2 sums[ROWS] = {};
#pragma unroll
  for (int row = 0; row < ROWS; ++row) frame[row] = min(row * WARP + lane(), frames - 1);
#pragma unroll 1
  for (int index = 0; index < min(count, PREFETCHED); ++index) prefetch(words, index, frames);
#pragma unroll 1
  for (int index = 0; index < count; ++index) {
    prefetch(words, min(index + PREFETCHED, count - 1), frames);
    const Playing grain = warp_workspace<Workspace>().playing[index];
#pragma unroll
    for (int row = 0; row < ROWS; ++row) {
      const int offset = grain.fraction + frame[row] * (grain.step + frame[row] * grain.chirp);
      const uint32_t* at = words + (grain.first + (offset >> GRAIN_FRACTION_BITS));
      const uint32_t taps[4] = {at[-1], at[0], at[1], at[2]};
      // Between 4 and 8, a float's last bit is one of the fraction's.
      const float t = __uint_as_float(offset & ONE - 1 | 0x40800000) - 4, u = 1 - t, n = frame[row];
      const float first = u * fmaf(u * u, 1.f / 6, CURVE), fourth = t * fmaf(t * t, 1.f / 6, CURVE);
      const float third = fmaf(fmaf(fmaf(-0.5f, t, 0.5f), t, 0.5f - 3 * CURVE), t, 1.f / 6 + CURVE);
      const float edge = fminf(__saturatef(fmaf(grain.rise, n, grain.rising)), __saturatef(fmaf(grain.fall, n, grain.falling)));
      const float window = edge * edge * fmaf(edge, -2, 3);
      sums[row].x = fmaf(interpolate<0>(taps, lift, first, third, fourth), window * fmaf(grain.slope.x, n, grain.gain.x), sums[row].x);
      sums[row].y = fmaf(interpolate<1>(taps, lift, first, third, fourth), window * fmaf(grain.slope.y, n, grain.gain.y), sums[row].y);
    }
  }
#pragma unroll
  for (int row = 0; row < ROWS; ++row) out[row * WARP + lane()] = sums[row];
}

static_assert(GRAIN_FRACTION_BITS == 21);

__device__ inline void render(const Inputs& in, Job job, float2* out) {
  const CloudPage& cloud = in.record<CloudPage>(job);
  const uint32_t* words = in.asset<uint32_t>(cloud.is_live ? AssetRef{0, cloud.ring.offset} : cloud.recording);
  const int frames = uniform(in.frames);
  __syncwarp();
  const int count = uniform(set_out(in, cloud, frames));
  __syncwarp();
  if (frames > 2 * WARP) play<MAX_FRAMES / WARP>(words, count, frames, out);
  else play<2>(words, count, frames, out);
  __syncwarp();
}

// A thread block stores the live input's next frames, a warp for each level. The twin of `store` in
// src/engine/grains/recorder.rs. No grain reads them before the next block.
__device__ __noinline__ void store(Inputs in, Job job) {
  const RecordedBlock& block = in.record<RecordedBlock>(job);
  const uint32_t index = warp_index();
  if (index >= PYRAMID_LEVELS) return;
  const PyramidLevel level = block.levels[index];
  uint32_t* ring = in.state<uint32_t>(block.ring) + level.first;
  const uint32_t count = uniform(block.counts[index]), before = __reduce_add_sync(ALL_LANES, lane() < index ? block.counts[lane()] : 0);
  for (uint32_t first = 0, n = lane(); first < count; first += WARP, n += WARP) {
    if (n >= count) continue;
    const int frame = (block.starts[index] + n) % level.frames, frames = level.frames;
    ring[frame] = block.words[before + n];
    if (frame < LEVEL_MARGIN) ring[frame + frames] = block.words[before + n];
    if (frame + LEVEL_MARGIN >= frames) ring[frame - frames] = block.words[before + n];
  }
}

}  // namespace grains
