/* An NVML whose GPU is busy and too hot. */

int nvmlInit_v2(void) {
    return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, const void **device) {
    *device = bus_id;
    return 0;
}

int nvmlDeviceGetUtilizationRates(void *device, unsigned percents[2]) {
    percents[0] = percents[1] = 73;
    return !device;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *device, unsigned long long *reasons) {
    *reasons = 0x20;
    return !device;
}
