// 16-bit floats, as their bits.

#ifdef __CUDACC__
DEVICE float ptx_f16_to_f32(u16 bits) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(bits));
    return wide;
}

DEVICE u16 ptx_f32_to_f16(float wide) {
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(wide));
    return bits;
}

// From sm_80. The form that takes two floats is the faster.
DEVICE u16 ptx_f32_to_bf16(float wide) {
    u32 bits;
    asm("cvt.rn.bf16x2.f32 %0, %1, %1;" : "=r"(bits) : "f"(wide));
    return bits;
}
#endif

struct f16 {
    u16 bits;
    f16() = default;
    DEVICE f16(float wide) : bits(ptx_f32_to_f16(wide)) {}
    DEVICE operator float() const {
        return ptx_f16_to_f32(bits);
    }
};

struct bf16 {
    u16 bits;
    bf16() = default;
    // Rounds to nearest, ties to even.
    DEVICE bf16(float wide) {
        //@ if device.arch >= 80 then
        bits = ptx_f32_to_bf16(wide);
        //@ else
        const u32 word = __float_as_uint(wide);
        bits = wide != wide ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16;
        //@ end
    }
    DEVICE operator float() const {
        return __uint_as_float((u32)bits << 16);
    }
};
