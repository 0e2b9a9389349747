/* Host memory for large arrays. Fresh pages cost more than filling them does, so released blocks are used again. */
#include "tune/workloads/job.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, LEAST_KEPT = 4 << 20, MOST_BLOCKS = 64 };
enum { KEPT_FRACTION = 3 }; /* of the host's memory, at most */
enum { MOST_SLACK = 2 };    /* a block serves arrays down to this fraction of its size */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *kept[MOST_BLOCKS]; /* the oldest first */
static size_t kept_count, kept_bytes;

static void *take_kept(size_t place) {
    void *block = kept[place];
    kept_bytes -= malloc_usable_size(block);
    memmove((void *)&kept[place], (void *)&kept[place + 1], (--kept_count - place) * sizeof *kept);
    return block;
}

static void *take_closest(size_t bytes) {
    pthread_mutex_lock(&lock);
    size_t best = kept_count, best_size = MOST_SLACK * (bytes + HUGE_PAGE);
    for (size_t place = 0; place < kept_count; place++) {
        const size_t size = malloc_usable_size(kept[place]);
        if (size >= bytes && size <= best_size)
            best = place, best_size = size;
    }
    void *block = best < kept_count ? take_kept(best) : NULL;
    pthread_mutex_unlock(&lock);
    return block;
}

static void *with_huge_pages(char *block, size_t bytes) {
    const size_t lead = -(uintptr_t)block % HUGE_PAGE;
    if (block && bytes > lead + HUGE_PAGE)
        madvise(block + lead, bytes - lead, MADV_HUGEPAGE);
    return block;
}

void *job_allocate_unset(size_t bytes) {
    void *block = bytes >= LEAST_KEPT ? take_closest(bytes) : NULL;
    return block ?: with_huge_pages(malloc(bytes), bytes);
}

void *job_allocate(size_t bytes) {
    char *block = bytes >= LEAST_KEPT ? take_closest(bytes) : NULL;
    if (!block)
        return with_huge_pages(calloc(bytes, 1), bytes);
#pragma omp parallel for
    for (size_t first = 0; first < bytes; first += HUGE_PAGE)
        memset(block + first, 0, MIN(HUGE_PAGE, bytes - first));
    return block;
}

void job_release(void *block) {
    const size_t size = malloc_usable_size(block);
    const size_t most = size < LEAST_KEPT ? 0 : (size_t)sysconf(_SC_PHYS_PAGES) / KEPT_FRACTION * (size_t)getpagesize();
    if (size >= most) {
        free(block);
        return;
    }
    pthread_mutex_lock(&lock);
    while (kept_count == MOST_BLOCKS || kept_bytes + size > most)
        free(take_kept(0));
    kept[kept_count++] = block;
    kept_bytes += size;
    pthread_mutex_unlock(&lock);
}
