// The engines that the kernel runs. The twin of the list of jobs in src/engine/registry.rs.
#pragma once
#include "body.cuh"
#include "convolution.cuh"
#include "cymbal.cuh"
#include "ensemble.cuh"
#include "fm.cuh"
#include "gong.cuh"
#include "grains.cuh"
#include "impulse.cuh"
#include "input.cuh"
#include "membrane.cuh"
#include "modes.cuh"
#include "noise.cuh"
#include "piano.cuh"
#include "plate.cuh"
#include "plate/studio.cuh"
#include "sample.cuh"
#include "spectral.cuh"
#include "spectral/listener.cuh"
#include "springs.cuh"
#include "string.cuh"
#include "swarm.cuh"

// One warp renders a source into its own row of partial sums.
__device__ inline void run_source(const Inputs& in, DeviceCaches& caches, Job job, float2* row) {
  switch (SourceEngine(job.engine)) {
    case SourceEngine::Swarm: return swarm::render(in, caches.swarm, job, row);
    case SourceEngine::Noise: return noise::render(in, job, row);
    case SourceEngine::Spectral: return spectral::render(in, job, row);
    case SourceEngine::Input: return input::render(in, job, row);
    case SourceEngine::Sample: return sample::render(in, job, row);
    case SourceEngine::Ensemble: return ensemble::render(in, job, row);
    case SourceEngine::Grains: return grains::render(in, job, row);
    case SourceEngine::Fm: return fm::render(in, job, row);
  }
}

// A whole thread block renders a room into the host's memory.
__device__ inline void run_room(const Inputs& in, Job job, float2* out) {
  switch (RoomEngine(job.engine)) {
    case RoomEngine::Plate: return plate::render_room(in, job, out);
    case RoomEngine::Convolution: return convolution::render(in, job, out);
    case RoomEngine::Listener: return listener::render(in, job);
    case RoomEngine::Modes: return modes::render_room(in, job, out);
    case RoomEngine::Recorder: return grains::store(in, job);
  }
}

// A team renders a body, from the force in `team.force()`, into the host's memory.
__device__ inline void run_body(const Inputs& in, const BodyJob& body, Team team, float2* out) {
  switch (BodyEngine(body.job.engine)) {
    case BodyEngine::Plate: return plate::render(in, body, team, out);
    case BodyEngine::Gong: return gong::render(in, body, team, out);
    case BodyEngine::Springs: return springs::render(in, body, team, out);
    case BodyEngine::Impulse: return impulse::render(in, body, out);
    case BodyEngine::Cymbal: return cymbal::render(in, body, team, out);
    case BodyEngine::Membrane: return membrane::render(in, body, team, out);
    case BodyEngine::String: return string::render(in, body, team, out);
    case BodyEngine::Modes: return modes::render(in, body, team, out);
    case BodyEngine::Piano: return piano::render(in, body, out);
  }
}
