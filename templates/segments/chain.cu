// Reduces and scans of segments, to large structs.
//@ include("block/chain.cu")
//@ include("segments/args.h")
//@ include(problem.key and "segments/key.cu" or "segments/boundaries.cu")

struct segments_job : plain_job {
    static constexpr bool WRITES_RUNS = true;
    const segments_args &args;

    //@ if problem.inner_class then
    // The chain goes down one column after another.
    DEVICE u64 place_of(u64 index) const {
        const u64 segment = index / args.length;
        return (segment / args.inner * args.length + index % args.length) * args.inner + segment % args.inner;
    }
    //@ end

    //@ if problem.key then
    DEVICE bool ends_segment(u64 index) const {
        const key_bits *keys = (const key_bits *)args.marks;
        return index + 1 == count || differ(keys[index], keys[index + 1]);
    }

    DEVICE void write_segment(u64 last, const link &total) const {
        total.write(args.out, total.ended);
        if (args.out_keys)
            ((key_bits *)args.out_keys)[total.ended] = ((const key_bits *)args.marks)[last];
    }
    //@ else
    const boundaries list{args, count};

    // The first boundary past an item. Each thread searches for itself, which costs little beside its operator.
    DEVICE position next_boundary(position item) const {
        position low = 0, high = list.count;
        while (low < high) {
            const position middle = low + (high - low) / 2;
            if (list.at(middle) <= item)
                low = middle + 1;
            else
                high = middle;
        }
        return low;
    }

    DEVICE bool ends_segment(u64 index) const {
        const position next = next_boundary(index);
        return next < list.count && list.at(next) == index + 1;
    }

    DEVICE void write_segment(u64 last, const link &total) const {
        const position next = next_boundary(last);
        if (next > 0)
            total.write(args.out, next - 1);
    }

    DEVICE void write_empty_segments() const {
        const void *init = args.init.device ? args.init.device : args.init.words;
        for (u64 k = (u64)blockIdx.x * THREADS + threadIdx.x; k + 1 < list.count; k += (u64)gridDim.x * THREADS)
            if (list.at(k) >= list.at(k + 1))
                args.init.given ? copy_result((result *)args.out + k, init) : put_identity((result *)args.out + k);
    }
    //@ end

    //@ if problem.exclusive then
    DEVICE void before(u64 index, const link &so_far) const {
        so_far.write(args.out, place_of(index));
    }
    //@ elseif problem.scans then
    DEVICE void after(u64 index, const link &so_far, bool) const {
        so_far.write(args.out, place_of(index));
    }
    //@ else
    DEVICE void after(u64 index, const link &so_far, bool ends) const {
        if (ends)
            write_segment(index, so_far);
    }
    //@ end

    DEVICE void finish(const link &total) const {
        if (args.out_count)
            *args.out_count = total.ended;
    }
};

KERNEL wt_segments(const __grid_constant__ segments_args args) {
    open_operator(args.input);
    enter_kernel();
    const segments_job job = {{input_count(args.input)}, args};
    run_chain(args, job);
    //@ if problem.by == "offsets" and not problem.scans then
    job.write_empty_segments();
    //@ end
}
