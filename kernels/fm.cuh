// FM. src/engine/fm explains it, and its cpu.rs and stream.rs are the twins of this. A lane is a stream.
#pragma once
#include "decimator.cuh"
#include "unison/player.cuh"

namespace fm {

constexpr int OPERATORS = STACK_OPERATORS;
static_assert(JOB_STREAMS == WARP && SEGMENT_FRAMES == WARP);

struct Workspace {
  // A segment of each stream. The odd pitch lets a lane read along a frame.
  float heard[SEGMENT_FRAMES][WARP + 1];
  float4 gains[WARP];
  decimator::Sum sum;
  // A step is what the next frame adds to a phase, and a bend is what it adds to the step.
  uint32_t phases[OPERATORS][WARP], steps[OPERATORS][WARP], bends[OPERATORS][WARP];
};

// Widths and factors are powers of two.
__device__ inline uint32_t over(uint32_t number, uint32_t power) { return number >> (__ffs(power) - 1); }

struct Stream {
  uint32_t stack, phase;

  static __device__ Stream at(const FmBlock& block, uint32_t index) {
    const uint32_t run = over(index, block.width);
    return {over(run, block.factor) * block.width + (index & block.width - 1), run & block.factor - 1};
  }

  __device__ uint32_t last_index(const FmBlock& block) const {
    return (over(stack, block.width) * block.last_factor + over(phase * block.last_factor, block.factor)) * block.width + (stack & block.width - 1);
  }
};

__device__ inline int64_t scaled(uint32_t difference, float ratio) { return float(int(difference)) * ratio; }

__device__ inline Streams& page_of(const Inputs& in, const FmBlock& block, StateRef memory, uint32_t place) {
  return in.state<Streams>(memory)[reinterpret_cast<const uint16_t*>(&block + 1)[place]];
}

// Fills the workspace for the block, and the job's page with the phases for the next block and what was played in the last.
__device__ __noinline__ void set_out(Inputs in, const FmBlock& any_block, uint32_t slice, int frames) {
  const FmBlock& block = *Inputs::in_global(&any_block);
  const Unison& all = block.unison;
  Workspace& work = warp_workspace<Workspace>();
  const Stream stream = Stream::at(block, slice * WARP + lane());
  const unison::Character character = unison::character_of(all, stream.stack);
  const unison::Motion player = unison::motion(all, character, frames);
  const float2 from = unison::gains(character, all.from, all.from.gain), to = unison::gains(character, all.to, all.to.gain);
  work.gains[lane()] = {from.x, from.y, (to.x - from.x) * all.per_frame, (to.y - from.y) * all.per_frame};

  const uint32_t index = stream.last_index(block), length = frames - block.first_frame, shift = __ffs(block.factor) - 1;
  const bool is_old = index / WARP < block.kept && stream.stack < all.from.sounding;
  const Streams& old = page_of(in, block, block.last_memory, is_old ? block.jobs + index / WARP : 0);
  Streams& next = page_of(in, block, block.memory, slice);
  const int halves = 2 * stream.phase + 1 - block.factor;
#pragma unroll 2
  for (int k = 0; k < OPERATORS; ++k) {
    const OperatorBlock& own = block.operators[k];
    const uint32_t fresh = scaled(player.phase - all.phase, own.ratio == 0 ? 1 : own.ratio) + block.scatter * hash(hash(all.seed ^ stream.stack) + k);
    const uint32_t start = is_old ? old.phases[k][index % WARP] : fresh;
    const float last = is_old ? old.played[0][k][index % WARP] : 0, before = is_old ? old.played[1][k][index % WARP] : 0;
    const int64_t step = own.step + scaled(player.step - all.step, own.ratio), chirp = own.chirp + scaled(player.chirp - all.chirp, own.ratio);
    work.phases[k][lane()] = start + (step * halves >> shift + 1);
    work.steps[k][lane()] = step + (chirp * halves >> shift) + chirp;
    work.bends[k][lane()] = 2 * chirp;
    next.phases[k][lane()] = start + length * uint32_t(step + length * chirp);
    next.played[0][k][lane()] = last, next.played[1][k][lane()] = before;
  }
  const bool has_tail = slice < block.kept && block.factor == block.last_factor;
  work.sum.start_after(page_of(in, block, block.last_memory, has_tail ? block.jobs + slice : 0).tail, has_tail);
}

__device__ inline float read_table(const float* memory, const OperatorBlock& own, float frame, float turns) {
  const float place = fmaf(own.place_slope, frame, own.place), point = (turns - rintf(turns)) * (1 << WAVE_BITS), whole = floorf(point);
  const uint32_t cycle = min(uint32_t(place), own.cycles - 2);
  const float* at = memory + (own.table.offset + own.first_word + cycle * WAVE_WORDS + (int(whole) & (1 << WAVE_BITS) - 1));
  return lerp(lerp(at[0], at[1], point - whole), lerp(at[WAVE_WORDS], at[WAVE_WORDS + 1], point - whole), place - cycle);
}

// Feedback from any operators to any others.
struct AnyLoops {
  float depths[OPERATORS][OPERATORS], before[OPERATORS];

  template <class Depth>
  __device__ AnyLoops(const FmBlock&, const Streams& kept, Depth depth) {
#pragma unroll
    for (int j = 0; j < OPERATORS; ++j) {
      before[j] = kept.played[1][j][lane()];
#pragma unroll
      for (int k = j; k < OPERATORS; ++k) depths[k][j] = depth(k, j);
    }
  }

  // Adds it to the angles of the next frame.
  __device__ void feed(const float* last, float amount, float* angles) {
#pragma unroll
    for (int j = 0; j < OPERATORS; ++j) {
      const float back = amount * (last[j] + before[j]);
      before[j] = last[j];
#pragma unroll
      for (int k = j; k < OPERATORS; ++k) angles[k] = fmaf(depths[k][j], back, angles[k]);
    }
  }

  __device__ void keep(const FmBlock&, Streams& kept) const {
#pragma unroll
    for (int j = 0; j < OPERATORS; ++j) kept.played[1][j][lane()] = before[j];
  }
};

// Feedback from one operator, as in every classic algorithm. It takes a third of the work.
struct OneLoop {
  float picks[OPERATORS], depths[OPERATORS], before;

  template <class Depth>
  __device__ OneLoop(const FmBlock& block, const Streams& kept, Depth depth) : before(kept.played[1][block.loop_source][lane()]) {
#pragma unroll
    for (int k = 0; k < OPERATORS; ++k) picks[k] = k == block.loop_source, depths[k] = k >= block.loop_source ? depth(k, block.loop_source) : 0;
  }

  __device__ void feed(const float* last, float amount, float* angles) {
    float source = picks[OPERATORS - 1] * last[OPERATORS - 1];
#pragma unroll
    for (int j = OPERATORS - 2; j >= 0; --j) source = fmaf(picks[j], last[j], source);
    const float back = amount * (source + before);
    before = source;
#pragma unroll
    for (int k = 0; k < OPERATORS; ++k) angles[k] = fmaf(depths[k], back, angles[k]);
  }

  __device__ void keep(const FmBlock& block, Streams& kept) const { kept.played[1][block.loop_source][lane()] = before; }
};

// Plays one segment of every stream into `heard`. Phases are in radians here, which the hardware's sine takes.
template <class Loops, bool HAS_TABLES>
__device__ __noinline__ void play(const float* any_memory, const FmBlock& any_block, Streams& any_kept, int segment, int count, float offset) {
  const FmBlock& block = *Inputs::in_global(&any_block);
  Streams& kept = *Inputs::in_global(&any_kept);
  Workspace& work = warp_workspace<Workspace>();
  const Wiring &from = block.wirings[0], &to = block.wirings[1];
  const float first = block.first_frame + segment * SEGMENT_FRAMES, per_frame = block.unison.per_frame;
  const float share = fmaf(0.5f, count, first) * per_frame, feedback_slope = (to.feedback - from.feedback) * per_frame;
  auto depth = [&](int k, int j) { return 2 * PI * lerp(from.depths[k][j], to.depths[k][j], share); };
  float feedback = fmaf(feedback_slope, first, from.feedback);
  float depths[OPERATORS][OPERATORS], outputs[OPERATORS], gains[OPERATORS], slopes[OPERATORS], last[OPERATORS];
  uint32_t phases[OPERATORS], steps[OPERATORS], bends[OPERATORS];
#pragma unroll
  for (int k = 0; k < OPERATORS; ++k) {
#pragma unroll
    for (int j = k + 1; j < OPERATORS; ++j) depths[k][j] = depth(k, j);
    outputs[k] = lerp(from.outputs[k], to.outputs[k], share);
    slopes[k] = __fdividef(block.gains[segment + 1][k] - block.gains[segment][k], count);
    gains[k] = fmaf(slopes[k], offset, block.gains[segment][k]);
    phases[k] = work.phases[k][lane()], steps[k] = work.steps[k][lane()], bends[k] = work.bends[k][lane()];
    last[k] = kept.played[0][k][lane()];
  }
  Loops loops(block, kept, depth);
#pragma unroll(HAS_TABLES ? 1 : 2)
  for (int n = 0; n < count; ++n, feedback += feedback_slope) {
    float angles[OPERATORS], sum = 0;
#pragma unroll
    for (int k = 0; k < OPERATORS; ++k) {
      angles[k] = float(int(phases[k])) * (PI * 0x1p-31f);
      // Tables leave no registers for the bends.
      phases[k] += steps[k], steps[k] += HAS_TABLES ? work.bends[k][lane()] : bends[k];
    }
    loops.feed(last, feedback, angles);
#pragma unroll
    for (int k = OPERATORS - 1; k >= 0; --k) {
#pragma unroll
      for (int j = OPERATORS - 1; j > k; --j) angles[k] = fmaf(depths[k][j], last[j], angles[k]);
      const OperatorBlock& own = block.operators[k];
      const bool is_table = HAS_TABLES && own.cycles;
      last[k] = gains[k] * (is_table ? read_table(Inputs::in_global(any_memory), own, first + n, angles[k] * (0.5f / PI)) : __sinf(angles[k]));
      gains[k] += slopes[k];
      sum = fmaf(outputs[k], last[k], sum);
    }
    work.heard[n][lane()] = sum;
  }
  loops.keep(block, kept);
#pragma unroll
  for (int k = 0; k < OPERATORS; ++k) work.phases[k][lane()] = phases[k], work.steps[k][lane()] = steps[k], kept.played[0][k][lane()] = last[k];
}

// Pans a segment's streams, and brings each phase of them down to the sample rate. A lane is a frame.
__device__ __noinline__ void mix(const float* any_taps, const FmBlock& any_block, uint32_t slice, int first, int count) {
  const FmBlock& block = *Inputs::in_global(&any_block);
  Workspace& work = warp_workspace<Workspace>();
  const int width = uniform(block.width), lanes = uniform(min(block.width * block.factor, WARP));
  const float n = first + lane();
#pragma unroll 1
  for (int run = 0; run < lanes; run += width) {
    float2 sum = {};
#pragma unroll 4
    for (int other = run; other < run + width; ++other) {
      const float4 gain = work.gains[other];
      const float heard = work.heard[lane()][other];
      sum = {fmaf(heard, fmaf(n, gain.z, gain.x), sum.x), fmaf(heard, fmaf(n, gain.w, gain.y), sum.y)};
    }
    work.sum.add(Inputs::in_global(any_taps), block.factor, Stream::at(block, slice * WARP + run).phase, first, lane() < count ? sum : float2{});
  }
}

__device__ __noinline__ void render(Inputs in, Job job, float2* out) {
  const FmBlock& block = in.record<FmBlock>(job);
  const int frames = uniform(in.frames), slice = uniform(job.slice);
  __syncwarp();
  set_out(in, block, slice, frames);
#pragma unroll 1
  for (int segment = 0, first; (first = uniform(block.first_frame) + segment * SEGMENT_FRAMES) < frames; ++segment) {
    const int count = min(frames - first, WARP);
    const float offset = decimator::offset_of(block.factor, Stream::at(block, slice * WARP + lane()).phase);
    Streams& kept = page_of(in, block, block.memory, slice);
    const bool is_plain = __all_sync(ALL_LANES, !block.operators[lane() % OPERATORS].cycles && block.loop_source < OPERATORS);
    if (!is_plain) play<AnyLoops, true>(in.memory, block, kept, segment, count, offset);
    else play<OneLoop, false>(in.memory, block, kept, segment, count, offset);
    __syncwarp();
    mix(in.asset<float>(block.taps), block, slice, first, count);
  }
  const decimator::Sum& sum = warp_workspace<Workspace>().sum;
  sum.keep_tail(page_of(in, block, block.memory, slice).tail, frames);
#pragma unroll
  for (int first = 0; first < MAX_FRAMES; first += WARP) out[first + lane()] = sum.frames[first + lane()];
  __syncwarp();
}

}  // namespace fm
