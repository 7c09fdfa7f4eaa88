// What the code pane's OpenMP lines leave to the rest of a program.
#include <assert.h>
#include <omp.h>
#include <string.h>

typedef unsigned long Value;
enum { MOST = 64, BLOCK = 4, top = 2 };

static long n, padded = MOST, chunks, rows, tiles, entries[top + 1], blocks[top];
static int commutes;
static Value x[MOST], old[MOST], out[MOST], partials[MOST], level[top + 1][MOST];

// A sum, or else the composition of maps a * x + b, which shows any change of order.
static Value identity(void) { return commutes ? 0 : 1ul << 32; }
static Value item(long i) { return (Value)(2 * i + 3) << 32 | (Value)(i * i % 97); }
static Value join(Value p, Value q) {
    unsigned a = q >> 32;
    return commutes ? p + q : (Value)(a * (unsigned)(p >> 32)) << 32 | (a * (unsigned)p + (unsigned)q);
}
#pragma omp declare reduction(join : Value : omp_out = join(omp_out, omp_in)) initializer(omp_priv = identity())

static Value prefix(long count) { return count ? join(prefix(count - 1), item(count - 1)) : identity(); }
static long least(long a, long b) { return a < b ? a : b; }
static long begin(long part) { return least(part * BLOCK, n); }
static long points_in(long tile) { return begin(tile + 1) - begin(tile); }
static long point(long tile, long p) { return begin(tile) + p; }

static Value join_in_a_tree(const Value *values, long count) {
    long half = count / 2;
    return half ? join(join_in_a_tree(values, half), join_in_a_tree(values + half, count - half)) : *values;
}

static Value total_of_block(int l, long b) {
    return join_in_a_tree(level[l] + b * BLOCK, least(BLOCK, entries[l] - b * BLOCK));
}

static void scan_block(int l, long b, Value carry) {
    for (long i = b * BLOCK; i < least((b + 1) * BLOCK, entries[l]); i++) level[l][i] = carry = join(carry, level[l][i]);
}

static void begin_case(long length, int is_sum) {
    n = entries[0] = length;
    commutes = is_sum;
    for (int l = 0; l < top; l++) entries[l + 1] = blocks[l] = (entries[l] + BLOCK - 1) / BLOCK;
    chunks = rows = tiles = blocks[0];
    for (long i = 0; i < n; i++) level[0][i] = item(i);
    memset(out, 0, sizeof out);
}
