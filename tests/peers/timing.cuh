// What the CUDA peers share. Each prints "work,microseconds", with the names that `upsweep bench` gives its
// rows. A time is the median of 21 warm runs between device events, with the data already on the device.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kWarmRuns = 5, kTimedRuns = 21;

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

template <class T>
static T* allocate(size_t count) {
  T* memory;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return memory;
}

// The SplitMix64 finaliser, as upsweep's own generators use it.
__host__ __device__ inline uint64_t mix(uint64_t value) {
  value = (value + 1) * 0x9e3779b97f4a7c15ull;
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9ull;
  value = (value ^ value >> 27) * 0x94d049bb133111ebull;
  return value ^ value >> 31;
}

// Given no workspace, a CUB call only says how much it needs.
template <class Call>
static void measure(const char* type, const char* work, Call call) {
  size_t needed = 0;
  check(call(nullptr, needed));
  char* workspace = allocate<char>(needed + 1);
  cudaEvent_t before, after;
  check(cudaEventCreate(&before));
  check(cudaEventCreate(&after));
  std::vector<float> times;
  for (int run = 0; run < kWarmRuns + kTimedRuns; ++run) {
    float milliseconds;
    check(cudaEventRecord(before));
    check(call(workspace, needed));
    check(cudaEventRecord(after));
    check(cudaEventSynchronize(after));
    check(cudaEventElapsedTime(&milliseconds, before, after));
    if (run >= kWarmRuns) times.push_back(milliseconds);
  }
  std::nth_element(times.begin(), times.begin() + kTimedRuns / 2, times.end());
  std::printf("%s %s,%.1f\n", type, work, times[kTimedRuns / 2] * 1e3);
  check(cudaFree(workspace));
}
