/* What a kernel compiled for the host and the engine that runs it agree on. Both C and C++ include it. */
#ifndef STANDIN_ABI_H
#define STANDIN_ABI_H
#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    unsigned x, y, z;
} uint3;

/* The special registers of the thread that is running. */
typedef struct {
    uint3 thread, block, block_size, grid_size;
    unsigned lane, cluster_size, dynamic_bytes;
} standin_registers;
extern standin_registers standin;
extern unsigned char *standin_dynamic_shared;

enum { STANDIN_MAX_PARAMETERS = 24 };

/* How to call a kernel. Its static shared memory is its library's .bss section. */
typedef struct {
    void (*call)(void **parameters);
    unsigned parameter_count, parameter_bytes[STANDIN_MAX_PARAMETERS];
    unsigned char *static_begin, *static_end;
} standin_kernel;

/* Ends the kernel with a sticky error, and says why on stderr. A kernel is not told that it never returns, since ASan
 * would then try to clean a stack that it does not know. */
#ifndef __cplusplus
_Noreturn
#endif
    void standin_fault(const char *reason);
/* Lets every other thread run first. Each turn of a spin loop must reach this. */
void standin_yield(void);
/* May switch to any other thread. It goes before whatever another block could observe. */
void standin_preempt(void);
unsigned long long standin_nanoseconds(void);

/* Arrives at a barrier of `threads` threads (0 for the block). If it waits, it returns how many voted. */
unsigned standin_barrier(unsigned id, unsigned threads, int vote, int wait);
void standin_cluster_arrive(void);
void standin_cluster_wait(void);

/* One warp-wide operation. It stays readable until the thread's next call into the engine. */
typedef struct {
    unsigned long long values[32];
    unsigned mask, kind, arrived, unread, votes;
} standin_meeting;
enum { STANDIN_SYNC, STANDIN_SHUFFLE, STANDIN_VOTE, STANDIN_MATCH, STANDIN_REDUCE };
enum { STANDIN_INDEX, STANDIN_UP, STANDIN_DOWN, STANDIN_BUTTERFLY };
enum { STANDIN_ADD, STANDIN_MIN, STANDIN_MAX, STANDIN_AND, STANDIN_OR, STANDIN_XOR };
const standin_meeting *standin_meet(unsigned kind, unsigned mask, unsigned long long value);
unsigned long long standin_shuffle(unsigned mode, unsigned mask, unsigned long long value, int operand, int width);
unsigned standin_match(unsigned mask, unsigned long long value);
long long standin_reduce(unsigned operation, unsigned mask, long long value);

int standin_is_shared(const void *address, unsigned long bytes);
int standin_is_global(const void *address, unsigned long bytes);
/* The 32-bit shared-memory addresses that PTX uses, which can also name another block of the cluster. */
unsigned standin_shared_address(const void *pointer);
void *standin_shared_pointer(unsigned address);
/* Where the block of this rank keeps what the running block has at `pointer`. */
void *standin_map_shared(const void *pointer, unsigned rank);
/* Faults if `pointer` is into a block of the cluster that has not started, or has ended. */
void standin_check_peer(const void *pointer);

void standin_mbarrier_init(void *barrier, unsigned count);
void standin_mbarrier_update(void *barrier, unsigned arrivals, int expected_bytes);
/* Whether the phase of this parity is over. It lands the barrier's copies, and yields if the answer is no. */
int standin_mbarrier_test(void *barrier, unsigned parity);
/* A load fills `to` with junk at once. Its data, or a store's, moves only when a thread waits for it. */
void standin_bulk_load(void *to, const void *from, unsigned bytes, void *barrier);
void standin_bulk_store(void *to, const void *from, unsigned bytes);
void standin_bulk_commit(void);
void standin_bulk_wait(unsigned groups_left);
/* Likewise for one 16-byte vector, which the thread that asked for it waits for. */
void standin_async_load(void *to, const void *from);
void standin_async_commit(void);
void standin_async_wait(unsigned groups_left);
void standin_prefetch(const void *address, unsigned bytes, unsigned alignment);

#ifdef __cplusplus
}
#endif
#endif
