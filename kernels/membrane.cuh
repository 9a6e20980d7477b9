// The membrane. src/engine/membrane explains it, and its cpu.rs is the twin of this.
//
// Each thread has eight modes in its registers.
#pragma once
#include "body.cuh"
#include "fft.cuh"
#include "resonance.cuh"

namespace membrane {

constexpr int TEAM_THREADS = HEAD_WARPS * WARP, OWN_MODES = HEAD_MODES / TEAM_THREADS, RUN = HEAD_RUN;
static_assert(HEAD_WARPS == 2);

// Each warp's part of the energy in each run, and of each frame.
struct Workspace {
  float energies[MAX_FRAMES / RUN][HEAD_WARPS];
  float2 heard[MAX_FRAMES][HEAD_WARPS];
};

struct Mode {
  float2 growth;
  float input;
};

__device__ inline Mode tune(const Drum& drum, const Head& head, float principal_angle, int k) {
  const int ring = drum.ring;
  const float lightness = __fdividef(1, 1 + drum.air * head.added_mass[k]);
  const float ratio = sqrtf((head.stiffness[k] + drum.kettle * head.enclosed[k]) * lightness * drum.slowness);
  const float own_loss = drum.loss + drum.treble_loss * fmaxf(sqrtf(ratio) - 1, 0) * (1 + ratio * (1 / VISCOUS_RATIO));
  const float angle = fminf(principal_angle * ratio, HIGHEST_ANGLE);
  const float loss = fminf(own_loss + angle * drum.air * head.radiation[k] * lightness, MOST_HEAD_LOSS);
  const float input = lightness * lerp(head.shapes[ring][k], head.shapes[ring + 1][k], drum.ring - ring);
  return {resonance::growth({-loss, angle}), angle < HIGHEST_ANGLE ? input : 0};
}

__device__ __noinline__ void play(const Drum& any_drum, const Head& any_head, DrumState& any_state, int frames, float2* any_out) {
  const Drum& drum = *Inputs::in_global(&any_drum);
  const Head& head = *Inputs::in_global(&any_head);
  DrumState& state = *Inputs::in_global(&any_state);
  const Team team = {HEAD_WARPS};
  Workspace& work = *team.workspace<Workspace>();
  const int warp = team.rank() / WARP;
  float2 phasors[OWN_MODES], sides[OWN_MODES];
#pragma unroll
  for (int own = 0, k = team.rank(); own < OWN_MODES; ++own, k += TEAM_THREADS) {
    phasors[own] = drum.carry > 0 ? float2{state.real[k], state.imaginary[k]} : float2{};
    sides[own] = {head.heard[0][k], head.heard[1][k]};
  }

#pragma unroll 1
  for (int first = 0; first < frames; first += RUN) {
    const int end = min(first + RUN, frames);
    float energy = 0;
#pragma unroll
    for (int own = 0; own < OWN_MODES; ++own) energy = fmaf(phasors[own].x, phasors[own].x, fmaf(phasors[own].y, phasors[own].y, energy));
    float* energies = work.energies[first / RUN];
    energy = warp_sum(energy);
    if (lane() == 0) energies[warp] = energy;
    team.sync();
    const float tension = 1 + fminf(drum.stretching * (energies[0] + energies[1]), MOST_STRETCHING);
    const float angle = (drum.angle + 0.5f * (first + end) * drum.angle_slope) * sqrtf(tension);
    Mode modes[OWN_MODES];
#pragma unroll
    for (int own = 0; own < OWN_MODES; ++own) modes[own] = tune(drum, head, angle, own * TEAM_THREADS + team.rank());
#pragma unroll 2
    for (int n = first; n < end; ++n) {
      const float force = team.force()[n];
      float2 sum = {};
#pragma unroll
      for (int own = 0; own < OWN_MODES; ++own) {
        phasors[own] = resonance::advance(phasors[own], modes[own].growth, {modes[own].input, 0}, force);
        sum = {fmaf(sides[own].x, phasors[own].x, sum.x), fmaf(sides[own].y, phasors[own].x, sum.y)};
      }
      store_warp_sum(sum, work.heard[n][warp]);
    }
  }
  team.sync();

  const bool is_stable = write_output(team, frames, [&](int n) { return work.heard[n][0] + work.heard[n][1]; }, Inputs::in_global(any_out));
#pragma unroll
  for (int own = 0, k = team.rank(); own < OWN_MODES; ++own, k += TEAM_THREADS) {
    state.real[k] = is_stable ? phasors[own].x : 0;
    state.imaginary[k] = is_stable ? phasors[own].y : 0;
  }
}

__device__ inline void render(const Inputs& in, const BodyJob& body, Team, float2* out) {
  const Drum& drum = in.record<Drum>(body.job);
  play(drum, *in.asset<Head>(drum.head), *in.state<DrumState>(body.state), uniform(in.frames), out);
}

}  // namespace membrane
