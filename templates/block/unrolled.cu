// A loop that is always unrolled. `#pragma unroll` is only a hint, and an array that a rolled loop indexes goes to
// local memory.
//@ include("common/base.cu")

template <u32 COUNT, class Visit> DEVICE void each_below(Visit visit) {
    if constexpr (COUNT > 0) {
        each_below<COUNT - 1>(visit);
        visit(COUNT - 1);
    }
}
