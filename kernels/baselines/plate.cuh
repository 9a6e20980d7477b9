// The plate's baseline: the 13-point stencil in device memory, with a launch for every time step.
#pragma once
#include "common.cuh"

// Each plate is 64 × 64 points in a rim of two. A thread block has four rows, and `before` becomes the next step.
extern "C" __global__ void plate_step(const float* now, float* before) {
  constexpr int SIDE = 64, PITCH = SIDE + 4;
  constexpr float BENDING = 0.055f, LOSS = 2e-5f;
  const int point = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = point / (SIDE * SIDE) * PITCH * PITCH + (point / SIDE % SIDE + 2) * PITCH + point % SIDE + 2;
  const float* u = now + i;
  const float beside = u[-1] + u[1] + u[-PITCH] + u[PITCH], beyond = u[-2] + u[2] + u[-2 * PITCH] + u[2 * PITCH];
  const float corners = u[-PITCH - 1] + u[-PITCH + 1] + u[PITCH - 1] + u[PITCH + 1];
  const float biharmonic = fmaf(20, u[0], fmaf(-8, beside, fmaf(2, corners, beyond)));
  before[i] = fmaf(-BENDING, biharmonic, fmaf(2 - LOSS, u[0], (LOSS - 1) * before[i]));
}
