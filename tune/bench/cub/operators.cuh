// The workloads' operators as a user of CUB would write them, for reduce, scan, segments and axes. Each has the type of
// its items, of its running value and of what is written, and functions between those.
#pragma once

#include "tune/bench/cub/types.cuh"

extern "C" {
#include "tune/workloads/combiner.h"
}

#include <cuda/functional>
#include <cuda/std/functional>
#include <thrust/iterator/transform_output_iterator.h>

template <class To> struct convert {
    template <class From> __host__ __device__ To operator()(From x) const {
        return static_cast<To>(x);
    }
};

// Halves are combined as floats.
template <class T> using wide = std::conditional_t<is_half<T>, float, T>;

template <class T> constexpr T utmost(bool greatest) {
    using limits = std::numeric_limits<T>;
    if constexpr (limits::has_infinity)
        return greatest ? limits::infinity() : -limits::infinity();
    else
        return greatest ? limits::max() : limits::lowest();
}

enum class reading { PLAIN, NULLS, MAPPED };

template <wt_op OP, class Item, class Result = Item> struct operation {
    static constexpr wt_op op = OP;
    static constexpr reading reads = reading::PLAIN;
    using item = Item;
    using result = Result;
};

template <wt_op OP, class Item, class Combine, class Result = Item> struct folding : operation<OP, Item, Result> {
    using value = wide<Result>;
    using written = Result;
    using lift = convert<value>;
    using combine = Combine;
    using lower = convert<Result>;

    static value identity() {
        if constexpr (OP == WT_MIN || OP == WT_MAX)
            return utmost<value>(OP == WT_MIN);
        else
            return static_cast<value>(OP == WT_PRODUCT ? 1 : OP == WT_AND ? -1 : 0);
    }
};

template <class T, class Result = T> using summing = folding<WT_SUM, T, cuda::std::plus<wide<Result>>, Result>;
template <class T> using multiplying = folding<WT_PRODUCT, T, cuda::std::multiplies<wide<T>>>;
template <class T> using least = folding<WT_MIN, T, cuda::minimum<wide<T>>>;
template <class T> using greatest = folding<WT_MAX, T, cuda::maximum<wide<T>>>;
template <class T> using anding = folding<WT_AND, T, cuda::std::bit_and<T>>;
template <class T> using oring = folding<WT_OR, T, cuda::std::bit_or<T>>;
template <class T> using xoring = folding<WT_XOR, T, cuda::std::bit_xor<T>>;
template <class T> using own_sum = folding<WT_CUSTOM, T, cuda::std::plus<T>>;

template <class T> struct both_extremes : operation<WT_MINMAX, T> {
    struct value {
        T low, high;
    };
    using written = value;
    using lower = convert<value>;
    struct lift {
        __host__ __device__ value operator()(T x) const {
            return {x, x};
        }
    };
    struct combine {
        __host__ __device__ value operator()(value a, value b) const {
            return {b.low < a.low ? b.low : a.low, b.high > a.high ? b.high : a.high};
        }
    };

    static value identity() {
        return {utmost<T>(true), utmost<T>(false)};
    }
};

template <class T> struct averaging : operation<WT_MEAN, T> {
    struct value {
        wide<T> sum, count;
    };
    using written = T;
    struct lift {
        __host__ __device__ value operator()(T x) const {
            return {static_cast<wide<T>>(x), 1};
        }
    };
    struct combine {
        __host__ __device__ value operator()(value a, value b) const {
            return {a.sum + b.sum, a.count + b.count};
        }
    };
    struct lower {
        __host__ __device__ T operator()(value all) const {
            return static_cast<T>(all.sum / all.count);
        }
    };

    static value identity() {
        return {};
    }
};

template <class T, wt_op OP = WT_MEAN_VARIANCE> struct welford : operation<OP, T> {
    using real = wide<T>;
    struct value {
        real count, mean, squares;
    };
    struct both {
        T mean, variance;
    };
    using written = std::conditional_t<OP == WT_VARIANCE, T, both>;
    struct lift {
        __host__ __device__ value operator()(T x) const {
            return {1, static_cast<real>(x), 0};
        }
    };
    struct combine {
        __host__ __device__ value operator()(const value &a, const value &b) const {
            const real count = a.count + b.count, gap = b.mean - a.mean, share = count > 0 ? b.count / count : 0;
            return {count, a.mean + gap * share, a.squares + b.squares + gap * gap * a.count * share};
        }
    };
    struct lower {
        __host__ __device__ written operator()(const value &all) const {
            if constexpr (OP == WT_VARIANCE)
                return static_cast<T>(all.squares / all.count);
            else
                return {static_cast<T>(all.mean), static_cast<T>(all.squares / all.count)};
        }
    };

    static value identity() {
        return {};
    }
};

// An argmin or an argmax that writes the index alone. CUB's own calls have their own pairs, so only composed kernels
// use more than its name and type.
template <wt_op OP, class T> struct locating : operation<OP, T> {
    struct value {
        wide<T> best;
        unsigned index;
    };
    using written = uint64_t;
    struct combine {
        __host__ __device__ value operator()(value a, value b) const {
            const bool beats = OP == WT_ARGMIN ? b.best < a.best : b.best > a.best;
            return beats || (b.best == a.best && b.index < a.index) ? b : a;
        }
    };
    struct lower {
        __host__ __device__ uint64_t operator()(value found) const {
            return found.index == UINT_MAX ? UINT64_MAX : found.index;
        }
    };

    static value identity() {
        return {utmost<wide<T>>(OP == WT_ARGMIN), UINT_MAX};
    }
};

template <class Op> constexpr bool locates = Op::op == WT_ARGMIN || Op::op == WT_ARGMAX;

template <class Op> struct with_nulls : Op {
    static constexpr reading reads = reading::NULLS;
};

template <class Op> struct mapped : Op {
    static constexpr reading reads = reading::MAPPED;
};

// The running value of one item, which has this place in its segment.
template <class Op>
__host__ __device__ typename Op::value value_at(typename Op::item x, [[maybe_unused]] unsigned place) {
    if constexpr (locates<Op>)
        return {static_cast<wide<typename Op::item>>(x), place};
    else
        return typename Op::lift{}(x);
}

// Likewise of the item at an index, with the operator's nulls or map.
template <class Op> struct item_reader {
    using value = typename Op::value;
    const typename Op::item *in;
    validity_bits valid;
    value identity;

    item_reader(const baseline_args &args, const job_extent &extent)
        : in(args.array<const typename Op::item>(0)), valid(args, extent), identity(Op::identity()) {}

    __host__ __device__ value operator()(unsigned index, unsigned place = 0) const {
        const value x = value_at<Op>(in[index], place);
        if constexpr (Op::reads == reading::MAPPED)
            return x * static_cast<value>(index % 3) + static_cast<value>(+COMBINER_BIAS);
        else
            return Op::reads == reading::PLAIN || valid(index) ? x : identity;
    }
};

// CUB is faster with a plain pointer, so these leave one alone where they can. Its argmin and argmax take items.
template <class Op, class In> auto lifted(In in) {
    if constexpr (locates<Op> || std::is_same_v<typename Op::value, typename Op::item>)
        return in;
    else
        return thrust::make_transform_iterator(in, typename Op::lift{});
}

template <class Op, class Out> auto lowered(Out out) {
    if constexpr (std::is_same_v<typename Op::value, typename Op::written>)
        return out;
    else
        return thrust::make_transform_output_iterator(out, typename Op::lower{});
}

// The running values of the job's items.
template <class Op> auto values_of(const baseline_args &args, [[maybe_unused]] const job_extent &extent) {
    if constexpr (Op::reads == reading::PLAIN)
        return lifted<Op>(args.array<const typename Op::item>(0));
    else
        return counted(item_reader<Op>(args, extent));
}

inline bool reads_otherwise(job *work) {
    return job_number(work, "nullable", 0) || job_number(work, "map", 0);
}

// The operators that a file has a baseline for. CUB is slow to compile, so each has only a few types.
template <class... Ops> struct operator_list {
    template <class... More>
    using with_drawn = std::conditional_t<BENCH_DRAWS, operator_list<Ops..., More...>, operator_list>;

    // `make(Op{})` for the job's operator, or no baseline if that is none of these.
    template <class Make> static baseline find(job *work, Make make) {
        const wt_op op = wt_op_named(job_word(work, "op", "sum"));
        const wt_type item = work->arrays[0].type, result = job_type(work, "out", item);
        const bool nulls = job_number(work, "nullable", 0), maps = job_number(work, "map", 0);
        const reading reads = nulls ? reading::NULLS : maps ? reading::MAPPED : reading::PLAIN;
        baseline made;
        ((Ops::op == op && type_number<typename Ops::item> == item && type_number<typename Ops::result> == result &&
                  Ops::reads == reads && !(nulls && maps)
              ? void(made = make(Ops{}))
              : void()),
         ...);
        if (wt_is_moment(op))
            made.inexact = "its error grows with the number of items";
        return made;
    }

    static std::string draw(dice &random) {
        const std::string specs[] = {spec_of<Ops>()...};
        return specs[random.below(sizeof...(Ops))];
    }

  private:
    template <class Op> static std::string spec_of() {
        const wt_type item = type_number<typename Op::item>, result = type_number<typename Op::result>;
        return std::string("op=") + wt_op_name(Op::op) + " type=" + wt_type_of(item)->name +
               (result == item ? "" : std::string(" out=") + wt_type_of(result)->name) +
               (locates<Op> ? " indices=8 no_out=1" : "") +
               (Op::reads == reading::NULLS    ? " nullable=1"
                : Op::reads == reading::MAPPED ? " map=1"
                                               : "");
    }
};
