// A user's operator must never see padding, so its values carry a flag that says whether they are present. Where all
// the padding comes after the values, the flag mostly follows from a value's place. A `bare_value` leaves it out, which
// saves shuffling, posting and testing it.
// Whoever includes this has defined `value`, `neutral` and `combine`, as block/operator.cu does.
//@ include("common/base.cu")

//@ if problem.operator.leading then
typedef core bare_value;

DEVICE bare_value bare(const value &v) {
    return v.payload;
}

DEVICE value from_bare(const bare_value &payload, bool present = true) {
    return {payload, present};
}

// As combine, where `a` is present if `b` is.
DEVICE value append(value a, const value &b) {
    if (b.present)
        a.payload = combine_cores(a.payload, b.payload);
    return a;
}
//@ else
typedef value bare_value;

DEVICE bare_value bare(const value &v) {
    return v;
}

// There is no flag to set: any padding that comes here is the neutral, or else goes unused.
DEVICE value from_bare(const bare_value &v, bool = true) {
    return v;
}

DEVICE value append(const value &a, const value &b) {
    return combine(a, b);
}
//@ end
