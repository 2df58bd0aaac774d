/*
 * A double of the CUDA and HIP drivers. Its memory is out of the CPU's reach, as a GPU's is: the bytes are in a twin
 * mapping, TWIN further on, which only the card of card.c knows of.
 */
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

int cuInit(unsigned flags) {
    return flags;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
    *context = (void *)cuInit;
    return device;
}

int cuCtxSetCurrent(void *context) {
    return context != (void *)cuInit;
}

int cuMemAlloc_v2(char **address, size_t size) {
    *address = mmap(NULL, 2 * TWIN, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return size > TWIN || mprotect(*address + TWIN, size, PROT_READ | PROT_WRITE);
}

int cuMemFree_v2(char *address) {
    return munmap(address, 2 * TWIN);
}

int cuPointerGetAttribute(int *value, int attribute, char *address) {
    *value = GPU_NUMBER;
    return attribute != 9;
}

int cuMemGetHandleForAddressRange(int *descriptor, char *address, size_t size, int type, unsigned long long flags) {
    *descriptor = dup(STDOUT_FILENO);
    return type != 1 || flags != 0;
}

extern __typeof(cuMemAlloc_v2) hipMalloc __attribute__((alias("cuMemAlloc_v2")));
extern __typeof(cuMemFree_v2) hipFree __attribute__((alias("cuMemFree_v2")));
extern __typeof(cuPointerGetAttribute) hipPointerGetAttribute __attribute__((alias("cuPointerGetAttribute")));
extern __typeof(cuMemGetHandleForAddressRange) hipMemGetHandleForAddressRange
        __attribute__((alias("cuMemGetHandleForAddressRange")));
