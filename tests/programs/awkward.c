// What recording must pass through or survive. The first argument names the case.
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CASE __attribute__((noinline)) long

CASE squares(int count) {
    long sum = 0;
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, 4)
    for (int i = 0; i < count; i++) sum += (long)i * i;
    return sum;
}

CASE nested(void) {
    long sum = 0;
    omp_set_max_active_levels(2);
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, 3) num_threads(2)
    for (int i = 0; i < 40; i++) sum += squares(i);
    return sum;
}

static long fibonacci(int n) {
    long a = 0, b = 0;
    if (n < 2) return n;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
#pragma omp task shared(b)
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

CASE tasks(void) {
    long result = 0, sum = 0;
#pragma omp parallel
#pragma omp single
    {
        result = fibonacci(12);
#pragma omp taskloop reduction(+ : sum)
        for (int i = 0; i < 100; i++) sum += i;
    }
    return result + sum;
}

CASE sections(void) {
    long a = 0, b = 0;
#pragma omp parallel sections
    {
#pragma omp section
        a = 3;
#pragma omp section
        b = 4;
    }
    return a * b;
}

static void *own_thread(void *sum) {
    for (int round = 0; round < 50; round++) *(long *)sum += squares(100);
    return NULL;
}

CASE threads(void) {
    pthread_t others[3];
    long sums[3] = {0};
    for (int i = 0; i < 3; i++) pthread_create(&others[i], NULL, own_thread, &sums[i]);
    for (int i = 0; i < 3; i++) pthread_join(others[i], NULL);
    return sums[0] + sums[1] + sums[2];
}

// libgomp cannot start a team in the child of a process that has had one, so the parent has none first.
CASE forks(void) {
    int status = 0;
    omp_set_num_threads(1);
    long sum = squares(100);
    if (fork() == 0) _exit(squares(100) % 100);
    wait(&status);
    return sum + WEXITSTATUS(status) + squares(100);
}

CASE cancelled(void) {
    long found = 0;
#pragma omp parallel
#pragma omp for schedule(dynamic, 2)
    for (int i = 0; i < 1000; i++) {
        if (i == 10) {
            found = i;
#pragma omp cancel for
        }
    }
    return found;
}

CASE dies(int signal) {
    for (int round = 0; round < 20; round++) squares(100);
#pragma omp parallel for schedule(dynamic, 1)
    for (int i = 0; i < 100; i++)
        omp_get_thread_num() == 0 ? (void)raise(signal) : (void)sleep(1);
    return 0;
}

// Its result says which iterations started a thread's runs of neighbours, so it depends on the chunk.
CASE touchy(void) {
    long starts = 0;
#pragma omp parallel reduction(+ : starts) num_threads(2)
    {
        int last = -2;
#pragma omp for schedule(runtime)
        for (int i = 0; i < 64; i++) starts += i != last + 1, last = i;
    }
    return starts;
}

// It sleeps, so its first iterations are the long ones however busy the machine is.
CASE uneven(void) {
    long sum = 0;
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, 32) num_threads(4)
    for (int i = 0; i < 64; i++) sum += i, usleep(i < 32 ? 2000 : 0);
    return sum;
}

// After the loop its thread sleeps, once in so many rounds. Once in all is like losing its core.
CASE pauses(int period) {
    long sum = 0;
    for (int round = 1; round <= 20000; round++)
#pragma omp parallel reduction(+ : sum) num_threads(1)
    {
#pragma omp for schedule(dynamic, 4) nowait
        for (int i = 0; i < 16; i++) sum += i;
        if (round % period == 0) usleep(300);
    }
    return sum;
}

CASE triangle(int count) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < count; i++)
        for (volatile int j = 0; j < i; j++) sum += 1;
    return sum;
}

int main(int count, char **words) {
    const char *name = count > 1 ? words[1] : "";
    int number = count > 2 ? atoi(words[2]) : 0;
    long result = 0;
    if (!strcmp(name, "nested")) result = nested();
    if (!strcmp(name, "tasks")) result = tasks();
    if (!strcmp(name, "sections")) result = sections();
    if (!strcmp(name, "threads")) result = threads();
    if (!strcmp(name, "forks")) result = forks();
    if (!strcmp(name, "cancelled")) result = cancelled();
    if (!strcmp(name, "dies")) result = dies(number);
    if (!strcmp(name, "touchy")) result = touchy();
    if (!strcmp(name, "uneven")) result = uneven();
    if (!strcmp(name, "both")) result = touchy() + uneven();
    if (!strcmp(name, "pauses")) result = pauses(number);
    if (!strcmp(name, "triangle")) result = triangle(number);
    if (!strcmp(name, "varies")) result = uneven() + getpid();
    if (!strcmp(name, "reads")) result = scanf("%d", &number) == 1 ? squares(number) : -1;
    if (!strcmp(name, "repeats"))
        for (int round = 0; round < number; round++) result += squares(16);
    if (!strcmp(name, "fails")) return squares(10), fputs("no such mesh\n", stderr), number;
    printf("%ld\n", result);
    return 0;
}
