/* Times empty OpenMP reductions, back to back, as the baseline for the cost of a launch.
 *   gcc -O2 -fopenmp openmp.c -o openmp && ./openmp THREADS LAUNCHES
 * Prints the mean nanoseconds of one launch. Each has one iteration for each thread. With a third
 * argument, it times that many barriers in one region instead. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static long launch(int threads, long launches) {
  long total = 0;
  for (long done = 0; done < launches; ++done) {
    long sum = 0;
#pragma omp parallel for num_threads(threads) schedule(static) reduction(+ : sum)
    for (int i = 0; i < threads; ++i) sum += 1;
    total += sum;
  }
  return total;
}

static long meet(int threads, long barriers) {
#pragma omp parallel num_threads(threads)
  for (long done = 0; done < barriers; ++done) {
#pragma omp barrier
  }
  return barriers * threads;
}

int main(int argc, char **argv) {
  if (argc != 3 && argc != 4) {
    fputs("usage: openmp THREADS LAUNCHES [barriers]\n", stderr);
    return 2;
  }
  const int threads = atoi(argv[1]);
  const long launches = atol(argv[2]);
  long (*const run)(int, long) = argc == 4 ? meet : launch;
  run(threads, launches); /* warm-up */
  const double start = omp_get_wtime();
  const long total = run(threads, launches);
  printf("%.1f\n", (omp_get_wtime() - start) * 1e9 / (double)launches);
  return total != launches * threads;
}
