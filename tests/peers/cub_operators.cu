// Times CUB on every type, for the operators that it has a call for.
//   nvcc -O3 -arch=native cub_operators.cu -o cub_operators && ./cub_operators 27   (log2 of the length)
#include <cub/cub.cuh>

#include "timing.cuh"

constexpr int kBins = 64, kRow = 16, kRange = 1 << 16;

template <class T>
__global__ void scatter_values(T* items, int length) {
  const uint64_t index = blockIdx.x * uint64_t(blockDim.x) + threadIdx.x;
  if (index < length) items[index] = T(mix(index) % kRange);
}

__global__ void start_rows(int* starts, int rows) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row <= rows) starts[row] = row * kRow;
}

struct Greater {
  template <class T>
  __device__ T operator()(T earlier, T later) const { return later > earlier ? later : earlier; }
};

template <class T>
static void measure_type(const char* type, int length) {
  using namespace cub;
  const int rows = length / kRow;
  T *in = allocate<T>(length), *out = allocate<T>(length);
  int* starts = allocate<int>(rows + 1);
  int64_t* place = allocate<int64_t>(1);
  unsigned* counts = allocate<unsigned>(kBins);
  scatter_values<<<length / 256 + 1, 256>>>(in, length);
  start_rows<<<rows / 256 + 1, 256>>>(starts, rows);

  measure(type, "sum reduction", [&](void* w, size_t& n) { return DeviceReduce::Sum(w, n, in, out, length); });
  measure(type, "min reduction", [&](void* w, size_t& n) { return DeviceReduce::Min(w, n, in, out, length); });
  measure(type, "max reduction", [&](void* w, size_t& n) { return DeviceReduce::Max(w, n, in, out, length); });
  measure(type, "minloc reduction",
          [&](void* w, size_t& n) { return DeviceReduce::ArgMin(w, n, in, out, place, length); });
  measure(type, "maxloc reduction",
          [&](void* w, size_t& n) { return DeviceReduce::ArgMax(w, n, in, out, place, length); });
  measure(type, "histogram reduction", [&](void* w, size_t& n) {
    return DeviceHistogram::HistogramEven(w, n, in, counts, kBins + 1, T(0), T(kRange), length);
  });
  measure(type, "sum scan", [&](void* w, size_t& n) { return DeviceScan::InclusiveSum(w, n, in, out, length); });
  measure(type, "max scan",
          [&](void* w, size_t& n) { return DeviceScan::InclusiveScan(w, n, in, out, Greater{}, length); });
  measure(type, "sums of rows of 16",
          [&](void* w, size_t& n) { return DeviceSegmentedReduce::Sum(w, n, in, out, rows, starts, starts + 1); });
  for (void* memory : {(void*)in, (void*)out, (void*)starts, (void*)place, (void*)counts}) check(cudaFree(memory));
}

int main(int argc, char** argv) {
  const int length = 1 << (argc > 1 ? std::atoi(argv[1]) : 27);
  measure_type<uint32_t>("u32", length);
  measure_type<int32_t>("i32", length);
  measure_type<float>("f32", length);
  measure_type<uint64_t>("u64", length);
  measure_type<int64_t>("i64", length);
  measure_type<double>("f64", length);
}
