// Holds a stream while the host queues work behind it, so that the host's time stays out of what is measured.

// The gate gives way by itself after some 20 ms, so a call that waits for the stream is delayed and never stuck.
constexpr int POLLS = 1000;
constexpr u32 NANOSECONDS_BETWEEN_POLLS = 16000;

extern "C" __global__ void wt_probe(gate_args args) {
    for (int poll = 0; poll < POLLS && !*args.open; poll++)
        ptx_sleep(NANOSECONDS_BETWEEN_POLLS);
}
