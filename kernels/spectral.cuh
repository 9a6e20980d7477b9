// The spectral oscillator: one warp renders a chunk of partials for a group of players. The twin of
// src/engine/spectral/cpu.rs.
//
// A lane has one stereo place and one segment of the block, and adds up its partials in registers. Only once for
// each player do the lanes exchange their sums, to be panned.
#pragma once
#include "fft.cuh"
#include "spectral/bank.cuh"
#include "spectral/stage.cuh"

namespace spectral {

constexpr int TEAMS = WARP / PLACES;  // of lanes, each with all places
constexpr uint32_t BORN = CHUNK, EMPTY = 2 * CHUNK, BIRTH = ~(2 * EMPTY - 1);

// The partials that sound. Each place's lie at the top of its own column.
struct Workspace {
  float2 ratios[CHUNK];
  float2 gains[CHUNK];   // and slopes
  uint32_t tags[CHUNK];  // the phase at birth, two flags and the slot
  union {
    uint4 motions[CHUNK];
    float sums[WARP][SEGMENT + 1];
  };
};

// Returns the height of the tallest column, times the number of places.
__device__ __noinline__ int stage_chunk(Inputs in, Job job, Page& any_page) {
  const Bank& bank = in.record<Bank>(job);
  float4* held = reinterpret_cast<float4*>(Inputs::in_global(any_page.held));
  Workspace& work = warp_workspace<Workspace>();
  const uint32_t first_slot = job.slice % bank.chunks * bank.chunk_slots, slots = min(bank.chunk_slots, bank.slots - first_slot);
  const Stager stager(in, bank, job.slice / bank.chunks, job.slice >= bank.first_fresh);
  const uint32_t place = lane() % PLACES, column = 0x01010101u << place;
  __syncwarp();
  for (int i = lane(); i < CHUNK; i += WARP) work.tags[i] = EMPTY, work.gains[i] = work.ratios[i] = {};
  __syncwarp();
  auto fetch = [&](uint32_t slot) { return stager.fetch(first_slot + min(slot, slots - 1), held[min(slot, slots - 1)]); };
  Fetched next = fetch(lane());
  int height = 0;
#pragma unroll 1
  for (uint32_t first = 0; first < slots; first += WARP) {
    const uint32_t slot = first + lane();
    const Fetched fetched = next;
    if (first + WARP < slots) next = fetch(slot + WARP);
    const Staged staged = slot < slots ? stager.stage(fetched, held[slot]) : Staged{};
    const bool sounds = staged.gain.x != 0 || staged.gain.y != 0;
    const uint32_t sounding = __ballot_sync(ALL_LANES, sounds) & column;
    if (sounds) {
      const int i = (height + __popc(sounding & (1u << lane()) - 1)) * PLACES + place;
      work.ratios[i] = staged.ratio;
      work.gains[i] = {staged.gain.x, (staged.gain.y - staged.gain.x) * stager.bank.unison.per_frame};
      work.tags[i] = staged.birth & BIRTH | (staged.is_born ? BORN : 0) | slot;
    }
    height += __popc(sounding);
  }
  __syncwarp();
  return __reduce_max_sync(ALL_LANES, height) * PLACES;
}

// Works out one player's phases and steps, and moves its phases on to the block's end.
__device__ inline void set_in_motion(const Unison& unison, int partials, uint32_t player, uint32_t first_slot, float2 steps, uint32_t* phases, uint32_t frames) {
  Workspace& work = warp_workspace<Workspace>();
  const uint32_t seed = unison.seed, share = player ? unison.phase_share : 0, joins = player >= unison.from.sounding ? BORN : 0;
  const float per_two_frames = 0.5f * unison.per_frame;
  // All the loads go out before the first is needed.
  uint32_t kept[CHUNK / WARP];
#pragma unroll
  for (int j = 0; j < CHUNK / WARP; ++j) kept[j] = j * WARP < partials ? phases[work.tags[j * WARP + lane()] % CHUNK] : 0;
  __syncwarp();
#pragma unroll
  for (int j = 0; j < CHUNK / WARP; ++j) {
    if (j * WARP >= partials) break;
    const int i = j * WARP + lane();
    const uint32_t tag = work.tags[i], slot = tag % CHUNK;
    const float from = fminf(work.ratios[i].x * steps.x, MOST_STEP), to = fminf(work.ratios[i].y * steps.y, MOST_STEP);
    const uint32_t step = from, chirp = int((to - from) * per_two_frames);
    uint32_t phase = kept[j];
    if ((tag | joins) & BORN) phase = (tag & BIRTH) + uint32_t(int(hash(seed + (player << 10 | first_slot + slot))) >> 16) * share;
    work.motions[i] = {phase, step, chirp, 0};
    if (!(tag & EMPTY)) phases[slot] = phase + frames * (step + frames * chirp);
  }
  __syncwarp();
}

__device__ __noinline__ void render(Inputs in, Job job, float2* any_out) {
  constexpr float SIDES[PLACES] = {0, WIDE_PLACE, -WIDE_PLACE, -1, 1, NARROW_PLACE, -NARROW_PLACE, 0};
  const Bank& bank = in.record<Bank>(job);
  Page& page = in.state<Page>(bank.memory)[bank.pages[job.slice]];
  float2* out = Inputs::in_global(any_out);
  Workspace& work = warp_workspace<Workspace>();
  const int partials = stage_chunk(in, job, page), frames = in.frames;
  const uint32_t groups = bank.groups, group = job.slice / bank.chunks, first_slot = job.slice % bank.chunks * bank.chunk_slots;
  const int players = partials ? (max(bank.unison.from.sounding, bank.unison.to.sounding) + groups - 1 - group) / groups : 0;

  // In a short block, the teams that have no segment of their own share out the rows.
  const int segments = frames > 2 * SEGMENT ? 4 : frames > SEGMENT ? 2 : 1, team = lane() / PLACES;
  const int first_frame = team % segments * SEGMENT, first_partial = team / segments * PLACES + lane() % PLACES, stride = WARP / segments;
  float2 totals[TEAMS] = {};
  float2 own_steps = {}, own_from = {}, own_to = {};  // the lanes take turns at being players
#pragma unroll 1
  for (int m = 0; m < players; ++m) {
    if (m % WARP == 0) {
      const unison::Character character = unison::character_of(bank.unison, (m + lane()) * groups + group);
      const unison::Motion motion = unison::motion(bank.unison, character, frames);
      own_steps = {float(motion.step), float(motion.step + motion.chirp * (2 * frames))};
      own_from = unison::gains(character, bank.unison.from, bank.unison.from.gain);
      own_to = unison::gains(character, bank.unison.to, bank.unison.to.gain);
    }
    auto of_player = [&](float2 own) { return float2{__shfl_sync(ALL_LANES, own.x, m % WARP), __shfl_sync(ALL_LANES, own.y, m % WARP)}; };
    set_in_motion(bank.unison, partials, m * groups + group, first_slot, of_player(own_steps), page.phases + m * bank.chunk_slots, frames);

    float sums[SEGMENT] = {};
#pragma unroll 2
    for (int first = 0; first < partials; first += stride) {
      const uint4 motion = work.motions[first + first_partial];
      const float2 gain = work.gains[first + first_partial];
      add_segment(sums, first_frame, motion.x, motion.y, motion.z, gain.x, gain.y);
    }
    __syncwarp();
#pragma unroll
    for (int n = 0; n < SEGMENT; ++n) work.sums[lane()][n] = sums[n];
    __syncwarp();
    const float2 from = of_player(own_from), slope = (of_player(own_to) - from) * bank.unison.per_frame;
#pragma unroll
    for (int t = 0; t < TEAMS; ++t) {
      float middle = 0, side = 0;
#pragma unroll
      for (int place = 0; place < PLACES; ++place) {
        const float sum = work.sums[t * PLACES + place][lane()];
        middle += sum;
        if (SIDES[place] != 0) side = fmaf(SIDES[place], sum, side);
      }
      const float n = (t & segments - 1) * int(SEGMENT) + lane(), left = fmaf(n, slope.x, from.x), right = fmaf(n, slope.y, from.y);
      side *= lerp(bank.width[0], bank.width[1], n * bank.unison.per_frame);
      totals[t] = {fmaf(middle - side, left, totals[t].x), fmaf(middle + side, right, totals[t].y)};
    }
  }

#pragma unroll
  for (int t = 0; t < TEAMS; ++t) {
    const int n = (t & segments - 1) * SEGMENT + lane();
    const float2 total = {totals[t].x * bank.sides[0], totals[t].y * bank.sides[1]};
    out[n] = t < segments ? total : out[n] + total;
  }
  __syncwarp();
}

}  // namespace spectral
