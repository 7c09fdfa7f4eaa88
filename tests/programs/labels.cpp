// Calls a Kokkos tool around its loops as Kokkos does, so that the test needs no Kokkos.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

namespace mesh {
template <class Body> __attribute__((noinline)) void launch(const char *label, int count, Body body) {
    void *tool = label && std::getenv("KOKKOS_TOOLS_LIBS") ? dlopen(std::getenv("KOKKOS_TOOLS_LIBS"), RTLD_NOW) : nullptr;
    std::uint64_t id = 0;
    using Begin = void (*)(const char *, std::uint32_t, std::uint64_t *);
    if (tool) reinterpret_cast<Begin>(dlsym(tool, "kokkosp_begin_parallel_for"))(label, 0, &id);
#pragma omp parallel for schedule(dynamic, 8)
    for (int i = 0; i < count; i++) body(i);
    if (tool) reinterpret_cast<void (*)(std::uint64_t)>(dlsym(tool, "kokkosp_end_parallel_for"))(id);
}
} // namespace mesh

int main() {
    static int cells[100];
    for (const char *label : (const char *[]){"fill", "smooth \x1b[31m", "fill", nullptr})
        mesh::launch(label, 100, [](int i) { cells[i] += i; });
    std::printf("%d\n", cells[99]);
}
