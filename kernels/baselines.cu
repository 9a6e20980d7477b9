// What `tutti bench` compares the instrument with, and its clock. The instrument never loads this program.
#include "baselines/oscillators.cuh"
#include "baselines/sines.cuh"
#include "baselines/plate.cuh"

// Counts SM clocks over 20 ms: what the SM really runs at, whatever the driver reports.
extern "C" __global__ void count_clocks(float* hz) {
  const uint64_t since = nanoseconds();
  const int64_t first_clock = clock64();
  uint64_t elapsed;
  while ((elapsed = nanoseconds() - since) < 20'000'000) {}
  *hz = float(clock64() - first_clock) / float(elapsed) * 1e9f;
}
