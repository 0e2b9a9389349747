// Bit casts, overloaded intrinsics, and the part of the math library that kernels have without a header.
#define STANDIN_CAST(name, To, From)                                                                                   \
    inline To name(From value) {                                                                                       \
        return __builtin_bit_cast(To, value);                                                                          \
    }
STANDIN_CAST(__float_as_int, int, float)
STANDIN_CAST(__float_as_uint, unsigned, float)
STANDIN_CAST(__int_as_float, float, int)
STANDIN_CAST(__uint_as_float, float, unsigned)
STANDIN_CAST(__double_as_longlong, long long, double)
STANDIN_CAST(__longlong_as_double, double, long long)
inline int __double2loint(double value) {
    return int(__double_as_longlong(value));
}
inline int __double2hiint(double value) {
    return int(__double_as_longlong(value) >> 32);
}
inline double __hiloint2double(int high, int low) {
    return __longlong_as_double((unsigned long long)high << 32 | unsigned(low));
}

#define STANDIN_DOT(T, is_signed)                                                                                      \
    inline T __dp4a(T a, T b, T c) {                                                                                   \
        return c + standin_dot(a, b, 8, is_signed);                                                                    \
    }                                                                                                                  \
    inline T __dp2a_lo(T a, T b, T c) {                                                                                \
        return c + standin_dot(a, b, 16, is_signed);                                                                   \
    }                                                                                                                  \
    inline T __dp2a_hi(T a, T b, T c) {                                                                                \
        return c + standin_dot(a, unsigned(b) >> 16, 16, is_signed);                                                   \
    }
STANDIN_DOT(int, 1)
STANDIN_DOT(unsigned, 0)
inline unsigned __vsadu4(unsigned a, unsigned b) {
    return __dp4a(__vabsdiffu4(a, b), 0x01010101u, 0u);
}
inline unsigned __vsadu2(unsigned a, unsigned b) {
    return __dp2a_lo(__vabsdiffu2(a, b), 0x0101u, 0u);
}

#define STANDIN_EXTREME(name, order)                                                                                   \
    template <class A, class B> inline auto name(A a, B b) {                                                           \
        typedef decltype(a + b) T;                                                                                     \
        if constexpr (T(0.5) != 0)                                                                                     \
            return T(standin_f##name(a, b));                                                                           \
        else                                                                                                           \
            return T(a) order T(b) ? T(a) : T(b);                                                                      \
    }                                                                                                                  \
    inline unsigned u##name(unsigned a, unsigned b) {                                                                  \
        return name(a, b);                                                                                             \
    }                                                                                                                  \
    inline long long ll##name(long long a, long long b) {                                                              \
        return name(a, b);                                                                                             \
    }                                                                                                                  \
    inline unsigned long long ull##name(unsigned long long a, unsigned long long b) {                                  \
        return name(a, b);                                                                                             \
    }                                                                                                                  \
    inline float f##name##f(float a, float b) {                                                                        \
        return name(a, b);                                                                                             \
    }                                                                                                                  \
    inline float f##name(float a, float b) {                                                                           \
        return name(a, b);                                                                                             \
    }                                                                                                                  \
    inline double f##name(double a, double b) {                                                                        \
        return name(a, b);                                                                                             \
    }                                                                                                                  \
    inline unsigned __vi##name##3_u32(unsigned a, unsigned b, unsigned c) {                                            \
        return name(name(a, b), c);                                                                                    \
    }                                                                                                                  \
    inline int __vi##name##3_s32(int a, int b, int c) {                                                                \
        return name(name(a, b), c);                                                                                    \
    }                                                                                                                  \
    inline unsigned __vi##name##3_u16x2(unsigned a, unsigned b, unsigned c) {                                          \
        return __v##name##u2(__v##name##u2(a, b), c);                                                                  \
    }                                                                                                                  \
    inline unsigned __vi##name##3_s16x2(unsigned a, unsigned b, unsigned c) {                                          \
        return __v##name##s2(__v##name##s2(a, b), c);                                                                  \
    }
STANDIN_EXTREME(min, <)
STANDIN_EXTREME(max, >)

#define STANDIN_MATH(name)                                                                                             \
    template <class... T> inline float name##f(float a, T... rest) {                                                   \
        return __builtin_##name##f(a, rest...);                                                                        \
    }                                                                                                                  \
    template <class... T> inline auto name(T... a) {                                                                   \
        return decltype((a + ... + 0.f))(__builtin_##name(a...));                                                      \
    }
STANDIN_MATH(fabs)
STANDIN_MATH(copysign)
STANDIN_MATH(floor)
STANDIN_MATH(ceil)
STANDIN_MATH(trunc)
STANDIN_MATH(rint)
STANDIN_MATH(round)
STANDIN_MATH(fmod)
STANDIN_MATH(fma)
STANDIN_MATH(sqrt)
STANDIN_MATH(hypot)
STANDIN_MATH(ldexp)
STANDIN_MATH(pow)
STANDIN_MATH(exp)
STANDIN_MATH(exp2)
STANDIN_MATH(log)
STANDIN_MATH(log2)
STANDIN_MATH(log1p)
STANDIN_MATH(sin)
STANDIN_MATH(cos)
STANDIN_MATH(tanh)
inline float nextafterf(float a, float b) {
    return __builtin_nextafterf(a, b);
}
inline double nextafter(double a, double b) {
    return __builtin_nextafter(a, b);
}
inline float __expf(float a) {
    return expf(a);
}
inline float __logf(float a) {
    return logf(a);
}
inline float __log2f(float a) {
    return log2f(a);
}
inline float rsqrtf(float a) {
    return 1 / sqrtf(a);
}
inline long long llabs(long long a) {
    return a < 0 ? -a : a;
}
template <class T> inline auto abs(T a) {
    return a <= 0 ? 0 - a : a;
}
template <class T> inline bool isnan(T a) {
    return __builtin_isnan(a);
}
template <class T> inline bool isinf(T a) {
    return __builtin_isinf(a);
}
template <class T> inline bool isfinite(T a) {
    return __builtin_isfinite(a);
}
template <class T> inline bool signbit(T a) {
    return __builtin_signbit(a);
}
