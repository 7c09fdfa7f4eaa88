// Times a sparse product under OpenMP's schedules, on the matrices that `upsweep bench` makes.
//   gcc -O2 -fopenmp openmp_rows.c -o openmp_rows && ./openmp_rows ENTRIES IS_POWER_LAW THREADS
// Prints "schedule,microseconds". A time is the median of 5 runs, after one to warm the caches.
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 5 };

static uint64_t mix(uint64_t value) {
    value = (value + 1) * 0x9e3779b97f4a7c15u;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9u;
    value = (value ^ value >> 27) * 0x94d049bb133111ebu;
    return value ^ value >> 31;
}

static double weight(long row, long rows, int is_power_law) {
    return is_power_law ? 1.0 / (double)((row + rows / 2) * 2147483647 % rows + 1) : 1.0;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    const long entries = atol(argv[1]), rows = entries > 256 ? (entries + 15) / 16 : 16;
    const int is_power_law = atoi(argv[2]), threads = atoi(argv[3]);
    uint32_t *starts = calloc(rows + 1, sizeof *starts), *columns = calloc(entries, sizeof *columns);
    double *values = calloc(entries, sizeof *values), *x = calloc(rows, sizeof *x), *y = calloc(rows, sizeof *y);
    if (!starts || !columns || !values || !x || !y) return 3;
    double total = 0, so_far = 0;
    for (long row = 0; row < rows; row++) total += weight(row, rows, is_power_law);
    for (long row = 0; row < rows; row++) {
        so_far += weight(row, rows, is_power_law);
        starts[row + 1] = (uint32_t)(so_far / total * (double)entries + 0.5);
        x[row] = 1;
    }
    for (long entry = 0; entry < entries; entry++) {
        columns[entry] = (uint32_t)(mix(entry) % rows);
        values[entry] = 0.5;
    }

    const struct { const char *name; omp_sched_t kind; int chunk; } schedules[] = {
        {"static", omp_sched_static, 0},           {"static,64", omp_sched_static, 64},
        {"dynamic,64", omp_sched_dynamic, 64},     {"dynamic,1024", omp_sched_dynamic, 1024},
        {"dynamic,8192", omp_sched_dynamic, 8192}, {"guided", omp_sched_guided, 0},
    };
    for (size_t own = 0; own < sizeof schedules / sizeof *schedules; own++) {
        double times[RUNS + 1];
        omp_set_schedule(schedules[own].kind, schedules[own].chunk);
        for (int run = 0; run <= RUNS; run++) {
            const double started = omp_get_wtime();
#pragma omp parallel for schedule(runtime) num_threads(threads)
            for (long row = 0; row < rows; row++) {
                double sum = 0;
                for (size_t entry = starts[row]; entry < starts[row + 1]; entry++) sum += values[entry] * x[columns[entry]];
                y[row] = sum;
            }
            times[run] = omp_get_wtime() - started;
        }
        qsort(times + 1, RUNS, sizeof *times, ascending);
        printf("%s,%.1f\n", schedules[own].name, times[1 + RUNS / 2] * 1e6);
    }
    double sum = 0;
    for (long row = 0; row < rows; row++) sum += y[row];
    return sum == 0.5 * (double)entries ? 0 : 1;
}
