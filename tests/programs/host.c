// Loads a library privately and calls its `main`, as Python loads an extension. It has no OpenMP itself.
#include <dlfcn.h>

int main(int count, char **words) {
    void *library = count > 1 ? dlopen(words[1], RTLD_NOW | RTLD_LOCAL) : 0;
    return library ? ((int (*)(int, char **))dlsym(library, "main"))(count - 1, words + 1) : 0;
}
