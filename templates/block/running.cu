// The total of any number of values that one thread adds in order. Sums of f32 are kept in f64, so that their error
// does not grow with that number.
//@ include("block/operator.cu")
//@ local operator = problem.operator
//@ if operator.leading then include("block/leading.cu") end

$operator.opening
    //@ if operator.float_sum and operator.core == "f32" then
    struct running_value {
    f64 sum = -0.0;
    bool present = false;

    DEVICE void add(const value &next) {
        sum += payload_of(next);
        present |= is_present(next);
    }

    DEVICE value total() const {
        return make_value((f32)sum, present);
    }
};
//@ elseif operator.core == "counted_sum" then
struct running_value {
    f64 sum = -0.0, count = 0;

    DEVICE void add(const value &next) {
        sum += next.sum, count += next.count;
    }

    DEVICE value total() const {
        return {(real)sum, (real)count};
    }
};
//@ elseif operator.core == "moments" then
struct running_value {
    moments running = {}; // its own `squares` stays 0
    f64 squares = 0;

    DEVICE void add(const value &next) {
        running = merge(running, next);
        squares += running.squares, running.squares = 0;
    }

    // Once the running mean has as many items as a batch, it is near enough to measure the batch from, in one pass.
    template <class Batch> DEVICE void add_items(const Batch &batch) {
        constexpr u32 COUNT = sizeof batch.counts;
        if (running.count >= COUNT) {
            real off = running.rest * running.count, spread = off * running.rest;
            u32 counted = 0;
#pragma unroll
            for (u32 k = 0; k < COUNT; k++) {
                const real distance = (real)batch.items[k] - running.mean;
                if (batch.counts[k])
                    off += distance, spread = fma(distance, distance, spread), counted++;
            }
            const real count = running.count + counted, step = share_of(off, count), mean = running.mean + step;
            if (USUALLY(isfinite(spread))) {
                squares += fma(-off, step, spread);
                running = {mean, step - (mean - running.mean), 0, count};
                return;
            }
        }
        add(moments_of(batch.items, batch.counts));
    }

    DEVICE value total() const {
        return {running.mean, running.rest, (real)squares, running.count};
    }
};
//@ elseif operator.leading then
// The flag is a bool here, which the compiler can follow through unrolled loops.
struct running_value {
    core sum = bare(neutral());
    bool present = false;

    DEVICE void add(const value &next) {
        sum = present ? combine_cores(sum, next.payload) : next.payload;
        present = true;
    }

    DEVICE value total() const {
        return from_bare(sum, present);
    }
};
//@ else
struct running_value {
    value running = neutral();

    DEVICE void add(const value &next) {
        running = combine(running, next);
    }

    DEVICE value total() const {
        return running;
    }
};
//@ end
$operator.closing
