// Times CUB on the patterns that are built on scans.
//   nvcc -O3 -arch=native cub_patterns.cu -o cub_patterns && ./cub_patterns 134217728   (the length)
#include <cub/cub.cuh>

#include <string>

#include "timing.cuh"

__global__ void fill(uint32_t* bits, float* fractions, uint32_t* keys, int segment, int length) {
  const uint64_t index = blockIdx.x * uint64_t(blockDim.x) + threadIdx.x;
  if (index >= length) return;
  bits[index] = uint32_t(mix(index));
  fractions[index] = bits[index] / 4294967296.0f;
  keys[index] = index / segment;
}

struct IsHigh {
  __device__ bool operator()(uint32_t value) const { return value >= 1u << 31; }
};

int main(int argc, char** argv) {
  using namespace cub;
  const int length = argc > 1 ? std::atoi(argv[1]) : 1 << 27;
  uint32_t *bits = allocate<uint32_t>(length), *keys = allocate<uint32_t>(length), *out = allocate<uint32_t>(length);
  float *fractions = allocate<float>(length), *sums = allocate<float>(length);
  int64_t* kept = allocate<int64_t>(1);
  for (const int segment : {16, 100000}) {
    fill<<<length / 256 + 1, 256>>>(bits, fractions, keys, segment, length);
    const std::string work = "scan, segments of " + std::to_string(segment);
    measure("u32", work.c_str(),
            [&](void* w, size_t& n) { return DeviceScan::InclusiveSumByKey(w, n, keys, bits, out, length); });
    measure("f32", work.c_str(),
            [&](void* w, size_t& n) { return DeviceScan::InclusiveSumByKey(w, n, keys, fractions, sums, length); });
  }
  measure("compaction,", "half kept",
          [&](void* w, size_t& n) { return DeviceSelect::If(w, n, bits, out, kept, length, IsHigh{}); });
  measure("sort", "of u32", [&](void* w, size_t& n) { return DeviceRadixSort::SortKeys(w, n, bits, out, length); });
}
