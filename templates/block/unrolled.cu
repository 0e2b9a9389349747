// A loop that is always unrolled. `#pragma unroll` is only a wish, and an array that a loop indexes leaves the
// registers.
//@ include("common/base.cu")

template <u32 COUNT, class Visit> DEVICE void each_below(Visit visit) {
    if constexpr (COUNT > 0) {
        each_below<COUNT - 1>(visit);
        visit(COUNT - 1);
    }
}
