// An object and a reverb of modes. src/engine/modes explains them, and its cpu.rs is the twin of this.
#pragma once
#include "body.cuh"
#include "modes/bank.cuh"

namespace modes {

constexpr int OWN = WARP_GROUPS;

struct ObjectState {
  Phasors groups[OBJECT_MODES / GROUP_MODES];
  Scalars rosin;
};

// This lane's mode of a group. One that does not ring is silent, and its table is not read.
__device__ inline Tuned tune_object(const ObjectBlock& block, const ModeGroup* table, int index) {
  const int i = lane();
  const bool rings = index * WARP + i < block.modes;
  const ModeGroup& group = table[rings ? index : 0];
  const float frequency = group.frequency[i] * exp(block.stretch * group.logarithm[i]), root = exp(0.5f * block.damping * group.logarithm[i]);
  const float loss = (block.own_loss * group.loss[i] + block.material_loss * frequency) * (root * root) + block.common_loss;
  const float shape = turned(group.phase[i] + block.place * group.waves[i]).x;
  return tune(block.angle * frequency, loss, rings * shape, {rings * group.left[i], rings * group.right[i]});
}

__device__ inline float2 load_object(const ObjectBlock& block, const ObjectState& state, int index) {
  return index * WARP + lane() < block.kept ? load(state.groups[index]) : float2{};
}

// One warp rings a copy of the lowest modes under the bow, to find its force.
__device__ inline void add_bow(const ObjectBlock& block, const ModeGroup* table, ObjectState& state, int frames, float* forces) {
  const Tuned mode = tune_object(block, table, 0);
  const float shape = lane() < BOWED_MODES ? mode.input : 0, mobility = fmaxf(warp_sum(shape * shape), 1e-6f), mass = 1 / mobility;
  const Bow bow = {block.bow.speed, block.bow.grip * mobility, block.bow.tuning};
  Scalars rosin = load_scalars(state.rosin, block.kept > 0, bow);
  float2 z = load_object(block, state, 0);
#pragma unroll 1
  for (int n = 0; n < frames; ++n) {
    float force = forces[n];
    z = step(z, mode.pole, 0);
    force += rub(bow, rosin, fmaf(force, mobility, warp_sum(shape * z.x))) * mass;
    z.x = fmaf(shape, force, z.x);
    __syncwarp();
    if (lane() == 0) forces[n] = force;
  }
  if (lane() == 0) state.rosin = rosin;
}

__device__ __noinline__ void play(const ObjectBlock& any_block, const ModeGroup* any_table, ObjectState& any_state, Team team, int frames, float2* any_out) {
  const ObjectBlock& block = *Inputs::in_global(&any_block);
  const ModeGroup* table = Inputs::in_global(any_table);
  ObjectState& state = *Inputs::in_global(&any_state);
  Sums* sums = team.workspace<Sums>();
  const int warp = uniform(team.rank() / WARP);
  if (uniform(block.bow.grip > 0)) {
    if (warp == 0) add_bow(block, table, state, frames, team.force());
    team.sync();
  } else if (team.rank() == 0) {
    state.rosin = {};
  }

  clear(sums[warp]);
  if (warp * OWN * WARP < uniform(block.modes)) {
    Tuned tuned[OWN];
    float2 z[OWN];
#pragma unroll
    for (int own = 0; own < OWN; ++own) tuned[own] = tune_object(block, table, warp * OWN + own), z[own] = load_object(block, state, warp * OWN + own);
    ring(tuned, z, team.force(), frames, sums[warp]);
#pragma unroll
    for (int own = 0; own < OWN; ++own) store(state.groups[warp * OWN + own], z[own]);
  }
  team.sync();
  if (!write_output(team, frames, [&](int n) { return total(sums, team.warps, n); }, Inputs::in_global(any_out))) team.clear(state);
}

__device__ inline void render(const Inputs& in, const BodyJob& body, Team team, float2* out) {
  const ObjectBlock& block = in.record<ObjectBlock>(body.job);
  play(block, in.asset<ModeGroup>(block.table), *in.state<ObjectState>(body.state), team, uniform(in.frames), out);
}

struct RoomWorkspace {
  Sums sums[WARPS];
  float force[MAX_FRAMES];
};

// A warp rings so many groups from `first` on. With their shifted copies, only half as many fit in its registers.
template <int GROUPS, bool IS_SHIFTED>
__device__ inline void reverberate(const ReverbBlock& block, const ModeGroup* table, ShiftedPhasors* state, int first, int frames, RoomWorkspace& work) {
  Tuned tuned[GROUPS];
  float2 z[GROUPS], turning[GROUPS], poles[GROUPS];
  const int i = lane();
#pragma unroll
  for (int own = 0; own < GROUPS; ++own) {
    const ModeGroup& group = table[first + own];
    ShiftedPhasors& kept = state[first + own];
    const float note = 69 + 12 / 0.69314718f * (group.logarithm[i] - 6.0867747f);
    const float target = block.targets[min(uint32_t(2 * (note - LOWEST_GATHERED)), uint32_t(GATHER_STEPS - 1))];
    const float angle = block.angle * group.frequency[i] * exp(block.gather * (target - group.logarithm[i]));
    tuned[own] = tune(angle, block.loss * (1 + block.damping * group.loss[i]), 1, {group.left[i], group.right[i]});
    z[own] = block.carry > 0 ? load(kept.phasors) : float2{};
    if (block.carry == 0) kept.lead[i] = 0;
    if (IS_SHIFTED) {
      const float turns = block.shift * angle * (0.5f / PI), gain = angle * (1 + block.shift) < HIGHEST_ANGLE ? block.shifted : 0;
      const float2 start = turned(kept.lead[i]);
      turning[own] = {gain * start.x, gain * start.y}, poles[own] = turned(turns);
      const float lead = fmaf(turns, frames, kept.lead[i]);
      kept.lead[i] = lead - rintf(lead);
    }
  }
  const float plain = block.plain;
  ring(tuned, z, work.force, frames, work.sums[threadIdx.x / WARP], [&](int own, float2 phasor) {
    if (!IS_SHIFTED) return phasor.x;
    turning[own] = step(turning[own], poles[own], 0);
    return fmaf(phasor.x, turning[own].x + plain, -phasor.y * turning[own].y);
  });
#pragma unroll
  for (int own = 0; own < GROUPS; ++own) {
    ShiftedPhasors& kept = state[first + own];
    const float square = z[own].x * z[own].x + z[own].y * z[own].y;
    if (!block.is_frozen) kept.held[i] = square;
    const float growth = block.is_frozen ? __fdividef(0.5f * (kept.held[i] - square), fmaxf(square, LEAST_HELD)) : 0;
    store(kept.phasors, {fmaf(z[own].x, growth, z[own].x), fmaf(z[own].y, growth, z[own].y)});
  }
}

__device__ __noinline__ void play_room(const ReverbBlock& any_block, const ModeGroup* any_table, ShiftedPhasors* any_state, int slice, int frames, float2* out) {
  const ReverbBlock& block = *Inputs::in_global(&any_block);
  const int groups = uniform(block.slice_groups), warp = warp_index();
  const ModeGroup* table = Inputs::in_global(any_table) + slice * groups;
  ShiftedPhasors* state = Inputs::in_global(any_state) + slice * (REVERB_MODES / REVERB_SLICES / GROUP_MODES);
  RoomWorkspace& work = thread_block_workspace<RoomWorkspace>();
  if (threadIdx.x < frames) work.force[threadIdx.x] = block.force[slice % 2][threadIdx.x];
  clear(work.sums[warp]);
  __syncthreads();
  if (uniform(block.shifted > 0)) {
#pragma unroll 1
    for (int first = warp * OWN / 2; first < groups; first += WARPS * OWN / 2) reverberate<OWN / 2, true>(block, table, state, first, frames, work);
  } else {
#pragma unroll 1
    for (int first = warp * OWN; first < groups; first += WARPS * OWN) reverberate<OWN, false>(block, table, state, first, frames, work);
  }
  __syncthreads();
  if (threadIdx.x < frames) out[threadIdx.x] = total(work.sums, WARPS, threadIdx.x);
}

__device__ inline void render_room(const Inputs& in, Job job, float2* out) {
  const ReverbBlock& block = in.record<ReverbBlock>(job);
  play_room(block, in.asset<ModeGroup>(block.table), in.state<ShiftedPhasors>(block.state), job.slice, uniform(in.frames), out);
}

}  // namespace modes
