/* Warnings of a GPU whose timings cannot be trusted. They come from NVML, and without it there are none. */
#pragma once

typedef struct gpu_health {
    void *library, *device;
    unsigned long long reported; /* the reasons for throttling that have been named */
} gpu_health;

/* Call it before any kernel of ours has run: it warns if the GPU is working for someone else. */
void health_open(gpu_health *, int pci_domain, int pci_bus, int pci_device);

/* Warns, once for each cause, if the GPU has slowed its clocks. */
void health_check(gpu_health *);
