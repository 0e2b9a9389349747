/* What the library costs beside its kernels' time: host time, first calls and memory. */
#pragma once

#include "tune/bench/rig.h"

struct figure {
    double value, target;
};

struct cost {
    std::string name;
    const char *unit;
    std::function<figure(rig &)> measure;
    point *source = nullptr; /* whose `scratch_wanted` it needs */

    bool wanted = false, measured = false;
    std::optional<figure> result = {};
};

/* Scratch for every case at 2^28 items, and the others for each family's first case. */
std::deque<cost> list_costs(point_list &matrix, gpu_choice gpu);
