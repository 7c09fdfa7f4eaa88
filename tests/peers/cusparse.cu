// Times cuSPARSE's product on the matrices that `upsweep bench` makes, with its default algorithm.
//   nvcc -O3 -arch=native cusparse.cu -lcusparse -o cusparse && ./cusparse 10000000   (the entries)
#include <cusparse.h>

#include "timing.cuh"

static void require(cusparseStatus_t status) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  std::fprintf(stderr, "cuSPARSE: %s\n", cusparseGetErrorString(status));
  std::exit(1);
}

template <class T>
static T* upload(const std::vector<T>& numbers) {
  T* memory = allocate<T>(numbers.size());
  check(cudaMemcpy(memory, numbers.data(), numbers.size() * sizeof(T), cudaMemcpyHostToDevice));
  return memory;
}

int main(int argc, char** argv) {
  const int64_t entries = argc > 1 ? std::atoll(argv[1]) : 10000000, rows = std::max<int64_t>((entries + 15) / 16, 16);
  cusparseHandle_t handle;
  require(cusparseCreate(&handle));
  std::vector<int> columns(entries), starts(rows + 1);
  for (int64_t entry = 0; entry < entries; ++entry) columns[entry] = mix(entry) % rows;
  for (const bool is_even : {true, false}) {
    const auto weight = [&](int64_t row) { return is_even ? 1.0 : 1.0 / ((row + rows / 2) * 2147483647 % rows + 1); };
    double total = 0, so_far = 0;
    for (int64_t row = 0; row < rows; ++row) total += weight(row);
    for (int64_t row = 0; row < rows; ++row) starts[row + 1] = (so_far += weight(row)) / total * entries + 0.5;

    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t vector, product;
    require(cusparseCreateCsr(&matrix, rows, rows, entries, upload(starts), upload(columns),
                              upload(std::vector<double>(entries, 0.5)), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                              CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    require(cusparseCreateDnVec(&vector, rows, upload(std::vector<double>(rows, 1)), CUDA_R_64F));
    require(cusparseCreateDnVec(&product, rows, allocate<double>(rows), CUDA_R_64F));
    const double one = 1, zero = 0;
    const auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    const auto usual = CUSPARSE_SPMV_ALG_DEFAULT;
    measure("merge path,", is_even ? "even rows" : "power-law rows", [&](void* workspace, size_t& needed) {
      require(workspace ? cusparseSpMV(handle, plain, &one, matrix, vector, &zero, product, CUDA_R_64F, usual, workspace)
                        : cusparseSpMV_bufferSize(handle, plain, &one, matrix, vector, &zero, product, CUDA_R_64F,
                                                  usual, &needed));
      return cudaSuccess;
    });
  }
}
