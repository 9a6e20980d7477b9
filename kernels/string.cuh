// The string. src/engine/string explains it, and its cpu.rs is the twin of this.
//
// Each step waits for the last, so one thread takes them all, from shared memory. A warp then rings the body. The
// second warp is there for its share of that memory.
#pragma once
#include "body.cuh"
#include "resonance.cuh"

namespace string {

constexpr int TEAM_THREADS = STRING_WARPS * WARP, OWN_MODES = (RESONANCE_MODES + WARP - 1) / WARP;
static_assert(STRING_SLOPES == TEAM_THREADS);

struct __align__(16) Workspace {
  union {
    Travelling waves;
    float2 heard[MAX_FRAMES];
  };
};
static_assert(sizeof(ForceBuffer) + sizeof(Workspace) <= STRING_WARPS * WARP_BYTES);

__device__ inline float at(Sweep sweep, uint32_t step) { return sweep.first + step * sweep.slope; }

template <int STEPS>
__device__ inline float read(const float (&wave)[STEPS], uint32_t now, float delay) {
  const uint32_t whole = delay, first = now - whole + 1;
  const float t = delay - whole, a = wave[first % STEPS], b = wave[(first - 1) % STEPS], c = wave[(first - 2) % STEPS], d = wave[(first - 3) % STEPS];
  constexpr float THIRD = 1.0f / 3, SIXTH = 1.0f / 6;
  return b + t * ((c - THIRD * a - 0.5f * b - SIXTH * d) + t * ((0.5f * (a + c) - b) + t * (SIXTH * (d - a) + 0.5f * (b - c))));
}

// What the steps need of the record, in registers.
struct Bowing {
  Sweep to_bridge, to_finger, speed, grip;
  uint32_t first_step;
  float period, per_period, fading, reflection, smoothing, roughness;

  __device__ Bowing(const StringBlock& block)
      : to_bridge(block.to_bridge), to_finger(block.to_finger), speed(block.speed), grip(block.grip), first_step(block.step), period(block.period),
        per_period(1 / period), fading(1 - 1 / (GUIDE_PERIODS * period)), reflection(block.reflection), smoothing(block.smoothing), roughness(block.roughness) {}
};

__device__ inline float rub(const Bowing& bow, Contact& contact, uint32_t step, float slip_steps, float velocity) {
  const float speed = at(bow.speed, step), grip = at(bow.grip, step);
  float since = contact.since_slip + 1;
  if (grip <= 0) {
    contact.slipping = 0, contact.since_slip = 2 * bow.period;
    return 0;
  }
  const bool is_late = since > LATEST_SLIP * bow.period;
  contact.guide = is_late ? 1 : contact.guide * bow.fading;
  if (is_late && contact.slipping > 0) since -= bow.period;
  const bool is_due = since >= bow.period || since < 0.9f * slip_steps;
  const float held = grip * (!is_due && since > 1.1f * slip_steps ? 1 + GUIDE_HOLD * contact.guide : 1);
  const float holding = is_due ? grip * (1 - contact.guide * (1 - ROSIN_SLIDING)) : held, sliding = held * ROSIN_SLIDING;

  const float needed = fabsf(speed - velocity), knee = ROSIN_KNEE * speed, margin = holding - needed, last_margin = contact.margin;
  const bool was_slipping = contact.slipping > 0;
  contact.margin = margin, contact.since_slip = since;
  if (!was_slipping && margin >= 0) return speed - velocity;
  const float spare = needed - sliding - knee, discriminant = spare * spare - 4 * knee * margin;
  const float slip = discriminant > 0 ? 0.5f * (spare + sqrtf(discriminant)) : 0;
  contact.slipping = margin < 0 || slip > 0;
  if (contact.slipping == 0) return speed - velocity;

  float force = (needed - slip) * (1 + bow.roughness * bipolar(hash(bow.first_step + step)));
  if (!was_slipping) {
    force = needed + margin / (margin - last_margin) * (force - needed);
    if (since > EARLIEST_SLIP * bow.period) contact.since_slip = 0;
    else if (since > 2 * slip_steps) contact.guide = 1;
  }
  return copysignf(force, speed - velocity);
}

// Takes the block's steps. Each frame's force is replaced by that on the bridge.
__device__ inline void vibrate(const StringBlock& block, Contact& contact, Travelling& waves, int frames, float* forces) {
  const Bowing bow(block);
  const uint32_t substeps = block.substeps;
  const float settling = block.settling;
  const Sweep gain = block.gain;
#pragma unroll 1
  for (uint32_t n = 0; n < frames; ++n) {
    const float force = forces[n];
    float sum = 0;
#pragma unroll 1
    for (uint32_t step = n * substeps; step < (n + 1) * substeps; ++step) {
      const uint32_t now = bow.first_step + step;
      const float to_bridge = at(bow.to_bridge, step), at_bridge = read(waves.to_bridge, now, to_bridge);
      contact.smoothed += bow.smoothing * (read(waves.to_finger, now, at(bow.to_finger, step)) - contact.smoothed);
      const float from_bridge = -at_bridge, from_finger = -bow.reflection * contact.smoothed;
      const float rubbed = rub(bow, contact, step, to_bridge, from_bridge + from_finger + force);
      contact.mean_force += (rubbed - contact.mean_force) * bow.per_period;
      const float push = force + contact.mean_force + UNTWISTED * (rubbed - contact.mean_force);
      waves.to_bridge[now % BRIDGE_STEPS] = from_finger + push;
      waves.to_finger[now % FINGER_STEPS] = from_bridge + push;
      sum += at_bridge;
    }
    const float moving = __fdividef(sum, substeps) - contact.steady;
    contact.steady += settling * moving;
    forces[n] = moving * at(gain, n * substeps);
  }
}

__device__ inline float slope(const StringBlock& block, const Travelling& waves, uint32_t steps, int place) {
  const float bow = 0.5f * at(block.to_bridge, steps), finger = 0.5f * at(block.to_finger, steps);
  const float along = (place + 0.5f) * (1.0f / STRING_SLOPES) * (bow + finger);
  auto step = [&](float ago) { return block.step + steps - 1 - uint32_t(ago); };
  return along < bow ? waves.to_bridge[step(bow - along) % BRIDGE_STEPS] + waves.to_bridge[step(bow + along) % BRIDGE_STEPS]
                     : -waves.to_finger[step(along - bow) % FINGER_STEPS] - waves.to_finger[step(2 * finger + bow - along) % FINGER_STEPS];
}

// One warp rings the body.
__device__ inline void resonate(const StringBlock& block, StringState& state, int frames, const float* bridge, float2* heard) {
  float2 phasors[OWN_MODES] = {}, growths[OWN_MODES] = {}, inputs[OWN_MODES] = {}, rights[OWN_MODES] = {};
#pragma unroll
  for (int own = 0, k = lane(); own < OWN_MODES; ++own, k += WARP) {
    if (k >= RESONANCE_MODES) continue;
    const Resonator resonator = block.resonators[k];
    if (block.carry > 0) phasors[own] = {state.phasors[0][k], state.phasors[1][k]};
    growths[own] = resonance::growth({resonator.exponent[0], resonator.exponent[1]});
    inputs[own] = {resonator.input[0], resonator.input[1]}, rights[own] = {block.right[0][k], block.right[1][k]};
  }
  const float2 direct = lane() == 0 ? float2{block.direct[0], block.direct[1]} : float2{};
#pragma unroll 4
  for (int n = 0; n < frames; ++n) {
    float2 sum = {direct.x * bridge[n], direct.y * bridge[n]};
#pragma unroll
    for (int own = 0; own < OWN_MODES; ++own) {
      phasors[own] = resonance::advance(phasors[own], growths[own], inputs[own], bridge[n]);
      sum = {sum.x + phasors[own].x, fmaf(rights[own].x, phasors[own].x, fmaf(-rights[own].y, phasors[own].y, sum.y))};
    }
    store_warp_sum(sum, heard[n]);
  }
#pragma unroll
  for (int own = 0, k = lane(); own < OWN_MODES; ++own, k += WARP)
    if (k < RESONANCE_MODES) state.phasors[0][k] = phasors[own].x, state.phasors[1][k] = phasors[own].y;
}

__device__ __noinline__ void play(const StringBlock& any_block, StringState& any_state, int frames, float2* any_out) {
  const StringBlock& block = *Inputs::in_global(&any_block);
  StringState& state = *Inputs::in_global(&any_state);
  const Team team = {STRING_WARPS};
  Workspace& work = *team.workspace<Workspace>();
  constexpr int QUADS = sizeof(Travelling) / sizeof(float4);
  float4 *near = reinterpret_cast<float4*>(&work.waves), *kept = reinterpret_cast<float4*>(&state.waves);
  const bool is_kept = block.carry > 0;
#pragma unroll 6
  for (int i = 0; i < QUADS; i += TEAM_THREADS) near[i + team.rank()] = is_kept ? kept[i + team.rank()] : float4{};
  team.sync();

  if (team.rank() == 0) {
    Contact contact = is_kept ? state.contact : Contact{};
    vibrate(block, contact, work.waves, frames, team.force());
    state.contact = contact;
  }
  team.sync();
  state.slopes[team.rank()] = slope(block, work.waves, frames * block.substeps, team.rank());
#pragma unroll 6
  for (int i = 0; i < QUADS; i += TEAM_THREADS) kept[i + team.rank()] = near[i + team.rank()];
  team.sync();

  if (warp_index() % STRING_WARPS == 0) resonate(block, state, frames, team.force(), work.heard);
  team.sync();
  if (!write_output(team, frames, [&](int n) { return work.heard[n]; }, Inputs::in_global(any_out))) team.clear(state);
}

__device__ inline void render(const Inputs& in, const BodyJob& body, Team, float2* out) {
  play(in.record<StringBlock>(body.job), *in.state<StringState>(body.state), uniform(in.frames), out);
}

}  // namespace string
