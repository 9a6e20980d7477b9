// The order in which one block's jobs run.
//
// Thread blocks and warps take jobs from queues, so a long job holds up nobody who does not need its result.
// Who takes which job differs from run to run, but every sum has a fixed order, so the audio does not.
#pragma once
#include "cross.cuh"
#include "registry.cuh"
#include "teams.cuh"
#include "watchdog.cuh"

// The packed plan, as it lies in device memory.
struct PackedPlan {
  const PlanHeader& header;

  template <class T>
  __device__ const T* items(Span span) const { return reinterpret_cast<const T*>(reinterpret_cast<const uint4*>(&header) + span.line); }
};

__device__ inline uint32_t take_for_warp(uint32_t& queue) { return uniform(lane() == 0 ? atomicAdd(&queue, 1) : 0); }

__device__ inline void count_finished(uint32_t& counter, uint32_t finished) {
  if (!finished) return;
  __threadfence();
  __syncwarp();
  if (lane() == 0) atomicAdd(&counter, finished);
}

// Two frames of a voice: the sum of its sources.
__device__ inline float4 sum_of_sources(const DeviceState& device, VoiceJob voice, int pair) {
  float4 total = {};
#pragma unroll 8
  for (uint32_t source = voice.first_source; source < voice.first_source + voice.sources; ++source) {
    const float4 part = reinterpret_cast<const float4*>(device.partials[source])[pair];
    total = {total.x + part.x, total.y + part.y, total.z + part.z, total.w + part.w};
  }
  return total;
}

__device__ __noinline__ void run_bodies(const DeviceState& device, float* memory, Span list, Output& output) {
  const PackedPlan plan = {*Inputs::in_global(reinterpret_cast<const PlanHeader*>(device.plan))};
  for_own_bodies(plan.items<BodyJob>(list), uniform(list.count), [&](const BodyJob& body) {
    const Team team = {body.warps};
    const Inputs in = {plan.items<uint4>(plan.header.records), memory, int(plan.header.frames)};
    const VoiceJob voice = is_driven(body.excitation) ? plan.items<VoiceJob>(plan.header.voices)[body.voice] : VoiceJob{};
    team.sync();  // until all have left their last teams' shared memory
    for (int pair = team.rank(); 2 * pair < in.frames; pair += team.threads()) {
      const float4 sum = sum_of_sources(device, voice, pair);
      team.force()[2 * pair] = force_at(body.excitation, 2 * pair, sum.x + sum.y);
      team.force()[2 * pair + 1] = force_at(body.excitation, 2 * pair + 1, sum.z + sum.w);
    }
    team.sync();
    run_body(in, body, team, reinterpret_cast<float2*>(output.voices[body.voice + body.job.slice].body));
    team.sync();
    for (uint32_t word = team.rank(); word < body.picture_words; word += team.threads())
      output.picture[word] = in.state<float>(body.state)[word];
  });
}

__device__ __noinline__ void run_crosses(DeviceState& device, float* memory, Output& output) {
  const PackedPlan plan = {*Inputs::in_global(reinterpret_cast<const PlanHeader*>(device.plan))};
  const Inputs in = {plan.items<uint4>(plan.header.records), memory, int(plan.header.frames)};
  const uint32_t crosses = uniform(plan.header.crosses.count);
  uint32_t finished = 0;
  for (uint32_t i; (i = take_for_warp(device.counters.crosses_taken)) < crosses; ++finished)
    cross::render(in, plan.items<Job>(plan.header.crosses)[i], device.partials, output);
  count_finished(device.counters.crosses_done, finished);
  await_count(device.counters.crosses_done, crosses);
}

__device__ inline void run_jobs(DeviceState& device, float* memory, Output& output) {
  const PackedPlan plan = {*reinterpret_cast<const PlanHeader*>(device.plan)};
  const Inputs in = {plan.items<uint4>(plan.header.records), memory, int(plan.header.frames)};
  Counters& counters = device.counters;

  // Rooms are the longest jobs, so they start first. The leader, which has had the plan to fetch, is the last to get one.
  for (uint32_t i = gridDim.x - 1 - blockIdx.x; i < plan.header.rooms.count; i += gridDim.x) {
    run_room(in, plan.items<Job>(plan.header.rooms)[i], reinterpret_cast<float2*>(output.rooms[i]));
    __syncthreads();
  }

  if (plan.header.free_bodies.count) run_bodies(device, memory, plan.header.free_bodies, output);

  const uint32_t sources = plan.header.sources.count;
  if (uniform(sources)) {
    uint32_t finished = 0;
    for (uint32_t i; (i = take_for_warp(counters.sources_taken)) < sources; ++finished)
      run_source(in, device.caches, plan.items<Job>(plan.header.sources)[i], reinterpret_cast<float2*>(device.partials[i]));
    count_finished(counters.sources_done, finished);
    // A running warp has taken every source by now, so this wait is no longer than one job.
    await_count(counters.sources_done, sources);
  }

  if (plan.header.crosses.count) run_crosses(device, memory, output);

  for (uint32_t i = blockIdx.x + warp_index() * gridDim.x; i < plan.header.voices.count; i += WARPS * gridDim.x) {
    const VoiceJob voice = plan.items<VoiceJob>(plan.header.voices)[i];
    // Every lane makes the same number of turns: see `uniform`.
    for (int first = 0, pair = lane(); first < in.frames; first += 2 * WARP, pair += WARP)
      reinterpret_cast<float4*>(output.voices[i].oscillators)[pair] = sum_of_sources(device, voice, pair);
  }
  if (plan.header.driven_bodies.count) run_bodies(device, memory, plan.header.driven_bodies, output);
}
