// Every kind of loop. Each logs, to the file that is named, which thread ran each iteration and when,
// and prints a result that no schedule can change.
#include <omp.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>

#define N 600
#define LOOP __attribute__((noinline)) void

static struct { int thread, visits; double time; } seen[2][N];
static FILE *journal;
// Not a constant, so that GCC starts a region and its loop with two calls.
int n = N;

static void visit(int loop, long i) {
    seen[loop][i].thread = omp_get_thread_num();
    seen[loop][i].time = omp_get_wtime();
#pragma omp atomic
    seen[loop][i].visits++;
    if (i % 16 == 0) sched_yield();
}

static void report(const char *name, int loop, int count, long result) {
    long once = 0;
    fprintf(journal, "%s", name);
    for (int i = 0; i < count; i++) {
        fprintf(journal, " %d:%.9f", seen[loop][i].thread, seen[loop][i].time);
        once += seen[loop][i].visits == 1;
        seen[loop][i].visits = 0;
    }
    fprintf(journal, "\n");
    printf("%s %d %ld %ld\n", name, count, once, result);
}

LOOP plain(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) visit(0, i);
    report(__func__, 0, N, 0);
}

LOOP static_blocks(void) {
#pragma omp parallel for schedule(static)
    for (int i = 0; i < N; i++) visit(0, i);
    report(__func__, 0, N, 0);
}

LOOP static_chunks(void) {
#pragma omp parallel for schedule(static, 7)
    for (int i = 0; i < N; i++) visit(0, i);
    report(__func__, 0, N, 0);
}

LOOP dynamic_ones(void) {
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < N; i++) visit(0, i);
    report(__func__, 0, N, 0);
}

LOOP dynamic_chunks(void) {
#pragma omp parallel for schedule(dynamic, 13)
    for (int i = 0; i < N; i++) visit(0, i);
    report(__func__, 0, N, 0);
}

LOOP monotonic_chunks(void) {
#pragma omp parallel for schedule(monotonic : dynamic, 5)
    for (int i = 0; i < N; i++) visit(0, i);
    report(__func__, 0, N, 0);
}

LOOP guided_ones(void) {
#pragma omp parallel for schedule(guided)
    for (int i = 0; i < N; i++) visit(0, i);
    report(__func__, 0, N, 0);
}

LOOP guided_chunks(void) {
#pragma omp parallel for schedule(guided, 9)
    for (int i = 0; i < N; i++) visit(0, i);
    report(__func__, 0, N, 0);
}

LOOP automatic(void) {
#pragma omp parallel for schedule(auto)
    for (int i = 0; i < N; i++) visit(0, i);
    report(__func__, 0, N, 0);
}

LOOP at_runtime(void) {
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < N; i++) visit(0, i);
    report(__func__, 0, N, 0);
}

LOOP downward(void) {
#pragma omp parallel for schedule(dynamic, 4)
    for (int i = 3 * n - 100; i > -100; i -= 3) visit(0, (3 * n - 100 - i) / 3);
    report(__func__, 0, n, 0);
}

LOOP wide(void) {
    const int64_t first = -(INT64_C(1) << 45), step = INT64_C(1) << 37;
#pragma omp parallel for schedule(guided, 3)
    for (int64_t i = first; i < first + n * step - 5; i += step) visit(0, (i - first) / step);
    report(__func__, 0, n, 0);
}

LOOP wide_unsigned(void) {
    const uint64_t first = UINT64_MAX - 9 * (uint64_t)n;
#pragma omp parallel for schedule(dynamic, 6)
    for (uint64_t i = first; i < first + 2 * n; i += 2) visit(0, (i - first) / 2);
    report(__func__, 0, n, 0);
}

LOOP wide_downward(void) {
    const uint64_t first = (UINT64_C(1) << 63) + n;
#pragma omp parallel for schedule(runtime)
    for (uint64_t i = first; i > first - 5 * n; i -= 5) visit(0, (first - i) / 5);
    report(__func__, 0, n, 0);
}

LOOP collapsed(void) {
#pragma omp parallel for collapse(2) schedule(dynamic, 11)
    for (int row = 0; row < n / 20; row++)
        for (int column = 0; column < 20; column++) visit(0, 20 * row + column);
    report(__func__, 0, n, 0);
}

LOOP few(void) {
#pragma omp parallel for schedule(dynamic, 50)
    for (int i = 0; i < n / 300; i++) visit(0, i);
    report(__func__, 0, n / 300, 0);
}

LOOP empty(void) {
#pragma omp parallel
    {
#pragma omp for schedule(dynamic, 2)
        for (int i = n; i < N; i++) visit(1, 0);
    }
}

LOOP no_wait(void) {
#pragma omp parallel
    {
#pragma omp for schedule(dynamic, 8) nowait
        for (int i = 0; i < n; i++) visit(0, i);
#pragma omp for schedule(guided, 2) nowait
        for (int i = 0; i < n / 2; i++) visit(1, i);
    }
    report(__func__, 0, n, 0);
    report(__func__, 1, n / 2, 0);
}

LOOP twins(void) {
#pragma omp parallel
    {
#pragma omp for schedule(dynamic, 3)
        for (int i = 0; i < N; i++) visit(0, i);
#pragma omp for schedule(dynamic, 3)
        for (int i = 0; i < N; i++) visit(1, i);
    }
    report(__func__, 0, N, 0);
    report(__func__, 1, N, 0);
}

LOOP in_order(void) {
    long hash = 0;
#pragma omp parallel for ordered schedule(dynamic, 20)
    for (int i = 0; i < n; i++) {
        visit(0, i);
#pragma omp ordered
        hash = (31 * hash + i) % 1000003;
    }
    report(__func__, 0, n, hash);
}

LOOP across(void) {
    static long chain[N];
#pragma omp parallel for ordered(1) schedule(static, 50)
    for (int i = 1; i < n; i++) {
        visit(0, i - 1);
#pragma omp ordered depend(sink : i - 1)
        chain[i] = (31 * chain[i - 1] + i) % 1000003;
#pragma omp ordered depend(source)
    }
    report(__func__, 0, n - 1, chain[n - 1]);
}

LOOP reduced(void) {
    long sum = 0, last = 0;
    // libomp 14 loses the last value of a loop that it shares out by stealing.
#pragma omp parallel for reduction(+ : sum) lastprivate(last) schedule(monotonic : dynamic, 10)
    for (int i = 0; i < n; i++) {
        visit(0, i);
        sum += (long)i * i;
        last = i;
    }
    report(__func__, 0, n, 1000 * sum + last);
}

LOOP scanned(void) {
    static long prefix[N];
    long sum = 0;
#pragma omp parallel for reduction(inscan, + : sum)
    for (int i = 0; i < N; i++) {
        visit(0, i);
        sum += i;
#pragma omp scan inclusive(sum)
        prefix[i] = sum;
    }
    report(__func__, 0, N, prefix[N / 2] + prefix[N - 1]);
}

int main(int count, char **words) {
    if (count != 2 || !(journal = fopen(words[1], "w"))) return 2;
    plain(), static_blocks(), static_chunks(), dynamic_ones(), dynamic_chunks(), monotonic_chunks();
    guided_ones(), guided_chunks(), automatic(), at_runtime(), downward(), wide(), wide_unsigned();
    wide_downward(), collapsed(), few(), empty(), no_wait(), twins(), in_order();
    across(), reduced(), scanned();
    return fclose(journal);
}
