// PageRank on a made-up web, whose first pages have most of the links. Its chunk is too large.
#include <stdio.h>
#include <stdlib.h>

enum { PAGES = 1 << 16, ROUNDS = 20 };
static int first[PAGES + 1], links_out[PAGES], *from;
static double rank[PAGES], share[PAGES];

static void link_pages(void) {
    for (int page = 0; page < PAGES; page++) first[page + 1] = first[page] + 4 + 2000000 / (page + 400);
    from = malloc(first[PAGES] * sizeof *from);
#pragma omp parallel for
    for (int page = 0; page < PAGES; page++)
        for (int link = first[page]; link < first[page + 1]; link++) from[link] = link * 2654435761u >> 16;
    for (int link = 0; link < first[PAGES]; link++) links_out[from[link]]++;
}

static void normalise(void) {
#pragma omp parallel for
    for (int page = 0; page < PAGES; page++) share[page] = rank[page] / (links_out[page] + 1);
}

static void relax(void) {
#pragma omp parallel for schedule(dynamic, 16384)
    for (int page = 0; page < PAGES; page++) {
        double incoming = 0;
        for (int link = first[page]; link < first[page + 1]; link++) incoming += share[from[link]];
        rank[page] = 0.15 + 0.85 * incoming;
    }
}

int main(void) {
    link_pages();
    for (int round = 0; round < ROUNDS; round++) normalise(), relax();
    printf("The first page has rank %.6f\n", rank[0]);
    return 0;
}
