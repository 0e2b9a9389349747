/* Asks NVML, which comes with the driver, whether the GPU is busy or throttled. */
#include "tune/search/health.h"

#include "tune/cli/progress.h"

#include <dlfcn.h>
#include <stdio.h>

enum { BUSY_PERCENT = 10 };

typedef struct utilisation {
    unsigned gpu, memory;
} utilisation;

/* NVML's functions return 0 for success. */
typedef int start_function(void);
typedef int find_function(const char *bus_id, void **device);
typedef int query_function(void *device, void *answer);

static const struct {
    unsigned long long bits; /* of nvmlClocksThrottleReasons */
    const char *cause;
} throttles[] = {{0x04, "its power cap"}, {0x20 | 0x40, "heat"}, {0x80, "its power supply"}};

static int ask(const gpu_health *health, const char *function, void *answer) {
    query_function *query = health->device ? (query_function *)dlsym(health->library, function) : NULL;
    return query && query(health->device, answer) == 0;
}

void health_open(gpu_health *health, int pci_domain, int pci_bus, int pci_device) {
    *health = (gpu_health){.library = dlopen("libnvidia-ml.so.1", RTLD_NOW)};
    if (!health->library)
        return;
    start_function *start = (start_function *)dlsym(health->library, "nvmlInit_v2");
    find_function *find = (find_function *)dlsym(health->library, "nvmlDeviceGetHandleByPciBusId_v2");
    char bus_id[32];
    snprintf(bus_id, sizeof bus_id, "%08x:%02x:%02x.0", pci_domain, pci_bus, pci_device);
    if (!start || !find || start() != 0 || find(bus_id, &health->device) != 0)
        health->device = NULL;
    utilisation use;
    if (ask(health, "nvmlDeviceGetUtilizationRates", &use) && use.gpu > BUSY_PERCENT)
        progress_warn("the GPU is %u%% busy with other work, which will disturb the timings", use.gpu);
}

void health_check(gpu_health *health) {
    unsigned long long reasons;
    if (!ask(health, "nvmlDeviceGetCurrentClocksThrottleReasons", &reasons))
        return;
    for (size_t k = 0; k < sizeof throttles / sizeof *throttles; k++) {
        if (reasons & throttles[k].bits & ~health->reported) {
            progress_warn("the GPU is throttled by %s, so times may be longer than usual", throttles[k].cause);
            health->reported |= throttles[k].bits;
        }
    }
}
