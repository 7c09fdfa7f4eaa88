// Loops for `upsweep bench programs`. The arguments are a loop's number and a size. It prints the
// nanoseconds that the loop's launches took. -DSCHEDULE=… takes the place of pasting a clause.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef SCHEDULE
#define TRIANGLE SCHEDULE
#define SPARSE SCHEDULE
#define TINY SCHEDULE
#else
#define TRIANGLE dynamic, 2048
#define SPARSE dynamic, 32768
#define TINY dynamic, 1
#endif

#define LOOP __attribute__((noinline)) static void
enum { SIDE = 4096, ROWS = 1 << 16, ITEMS = 1 << 17 };
double x[ITEMS], y[ITEMS];
static int starts[ROWS + 1], *columns;

static double chain(double value, long steps) {
    for (long step = 0; step < steps; step++) value = value * 0.999 + 1;
    return value;
}

LOOP chunks(long count, long steps) {
#pragma omp parallel for schedule(dynamic, 1)
    for (long i = 0; i < count; i++)
        if (chain(i, steps) < 0) y[0] = 1;
}

LOOP region(void) {
#pragma omp parallel for
    for (int i = 0; i < 64; i++)
        if (x[i] < 0) y[i] = 1;
}

LOOP triangle(void) {
#pragma omp parallel for schedule(TRIANGLE)
    for (int i = 0; i < SIDE; i++) {
        double sum = 0;
        for (int j = 0; j <= i; j++) sum += x[j] * x[i - j];
        y[i] = sum;
    }
}

LOOP sparse(void) {
#pragma omp parallel for schedule(SPARSE)
    for (int row = 0; row < ROWS; row++) {
        double sum = 0;
        for (int entry = starts[row]; entry < starts[row + 1]; entry++) sum += x[columns[entry]];
        y[row] = sum;
    }
}

LOOP tiny(void) {
#pragma omp parallel for schedule(TINY)
    for (int i = 0; i < ITEMS; i++) y[i] = chain(x[i], 12);
}

int main(int count, char **words) {
    if (count != 3) return 2;
    long loop = atol(words[1]), size = atol(words[2]), steps = 0;
    for (int i = 0; i < ITEMS; i++) x[i] = i % 7;
    if (loop == 0) {
        // Prints how many steps take 10 µs. Loop 1 is given that as its size.
        double least = 1;
        for (int round = 0; round < 20; round++) {
            double start = omp_get_wtime();
            y[round] = chain(x[round], 100000);
            double time = omp_get_wtime() - start;
            least = time < least ? time : least;
        }
        printf("%ld\n", (long)(1 / least));
        return 0;
    }
    if (loop == 1) steps = size, size = 20000;
    if (loop == 5) {
        // The first rows are the long ones, as in a graph that is sorted by degree.
        for (int row = 0; row < ROWS; row++) starts[row + 1] = starts[row] + 2 + 2000000 / (row + 200) / 4;
        if (!(columns = malloc(starts[ROWS] * sizeof *columns))) return 3;
        for (int entry = 0; entry < starts[ROWS]; entry++) columns[entry] = entry * 2654435761u >> 20;
    }
    // A new thread can share its maker's core for some milliseconds, which is all that a fast clause takes.
    double start = omp_get_wtime();
    do region();
    while (loop > 3 && omp_get_wtime() < start + 0.04);
    start = omp_get_wtime();
    if (loop <= 2) chunks(size, steps);
    for (long launch = 0; launch < size && loop > 2; launch++)
        loop == 3 ? region() : loop == 4 ? triangle() : loop == 5 ? sparse() : tiny();
    printf("%.0f\n", 1e9 * (omp_get_wtime() - start));
    return 0;
}
