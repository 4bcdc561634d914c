/* The part of rocblas.h that has no counterpart in tachy.h: C++ number types, and constants that Tachy does not use. */

#ifndef TACHY_ROCBLAS_EXTRAS_H
#define TACHY_ROCBLAS_EXTRAS_H

#include "../../tachy.h"

typedef tachy_stream hipStream_t;
typedef float rocblas_float;
typedef double rocblas_double;

/* Never returned. */
#define rocblas_status_continue ((tachy_status)12)
#define rocblas_status_excluded_from_build ((tachy_status)14)
#define rocblas_status_arch_mismatch ((tachy_status)15)

/* Always refused. */
#define rocblas_datatype_f16_c ((tachy_datatype)153)
#define rocblas_datatype_i8_c ((tachy_datatype)164)
#define rocblas_datatype_u8_c ((tachy_datatype)165)
#define rocblas_datatype_i32_c ((tachy_datatype)166)
#define rocblas_datatype_u32_c ((tachy_datatype)167)
#define rocblas_datatype_bf16_c ((tachy_datatype)169)

/* Ignored. */
#define rocblas_gemm_flags_use_cu_efficiency 2u
#define rocblas_gemm_flags_fp16_alt_impl 4u
#define rocblas_gemm_flags_check_solution_index 8u

#ifndef __cplusplus

#define TACHY_ROCBLAS_INLINE static inline
typedef tachy_float_complex rocblas_float_complex;
typedef tachy_double_complex rocblas_double_complex;
typedef tachy_bfloat16 rocblas_bfloat16;

#else

#include <complex>
#include <cstring>
#include <ostream>

#define TACHY_ROCBLAS_INLINE inline

/* A real converts to it, so each operator also takes a real on either side. */
template <class T> struct rocblas_complex_num {
    using value_type = T;
    T x, y;

    rocblas_complex_num() = default;
    constexpr rocblas_complex_num(T real, T imag = 0) : x(real), y(imag) {}
    constexpr rocblas_complex_num(const std::complex<T> &z) : x(z.real()), y(z.imag()) {}
    template <class U> explicit constexpr rocblas_complex_num(const rocblas_complex_num<U> &z) : x(T(z.x)), y(T(z.y)) {}
    constexpr operator std::complex<T>() const { return {x, y}; }
    explicit constexpr operator bool() const { return x != 0 || y != 0; }

    constexpr T real() const { return x; }
    constexpr T imag() const { return y; }
    void real(T value) { x = value; }
    void imag(T value) { y = value; }

  private:
    using Z = rocblas_complex_num;
    constexpr std::complex<T> standard() const { return {x, y}; }

  public:
    constexpr Z operator+() const { return *this; }
    constexpr Z operator-() const { return {-x, -y}; }
    friend constexpr Z operator+(Z a, Z b) { return {a.x + b.x, a.y + b.y}; }
    friend constexpr Z operator-(Z a, Z b) { return {a.x - b.x, a.y - b.y}; }
    friend Z operator*(Z a, Z b) { return a.standard() * b.standard(); }
    friend Z operator/(Z a, Z b) { return a.standard() / b.standard(); }
    Z &operator+=(Z other) { return *this = *this + other; }
    Z &operator-=(Z other) { return *this = *this - other; }
    Z &operator*=(Z other) { return *this = *this * other; }
    Z &operator/=(Z other) { return *this = *this / other; }
    friend constexpr bool operator==(Z a, Z b) { return a.x == b.x && a.y == b.y; }
    friend constexpr bool operator!=(Z a, Z b) { return !(a == b); }
    friend std::ostream &operator<<(std::ostream &out, Z z) { return out << z.standard(); }
};

using rocblas_float_complex = rocblas_complex_num<float>;
using rocblas_double_complex = rocblas_complex_num<double>;

/* Source written for rocBLAS calls these by their names in std. */
namespace std {
template <class T> constexpr T real(const rocblas_complex_num<T> &z) { return z.x; }
template <class T> constexpr T imag(const rocblas_complex_num<T> &z) { return z.y; }
template <class T> constexpr T norm(const rocblas_complex_num<T> &z) { return z.x * z.x + z.y * z.y; }
template <class T> constexpr rocblas_complex_num<T> conj(const rocblas_complex_num<T> &z) { return {z.x, -z.y}; }
template <class T> T abs(const rocblas_complex_num<T> &z) { return hypot(z.x, z.y); }
} // namespace std

struct rocblas_bfloat16 {
    uint16_t data;

    rocblas_bfloat16() = default;
    /* Rounds to nearest, and ties to even. */
    explicit rocblas_bfloat16(float value) {
        uint32_t bits;
        std::memcpy(&bits, &value, sizeof bits);
        data = uint16_t(value != value ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
    }
    operator float() const {
        uint32_t bits = uint32_t(data) << 16;
        float value;
        std::memcpy(&value, &bits, sizeof value);
        return value;
    }
};

#endif
#endif
