// Calls any BLAS routine from what its declaration says, and knows the right answer.
#ifndef BLAS_PROBLEM_H
#define BLAS_PROBLEM_H

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include <tachy.h>

extern "C" {
#include "harness.h"
}

using Value = std::complex<double>;
using Bytes = std::vector<unsigned char>;
using Types = std::vector<tachy_datatype>;

struct Function {
    // Without "tachy_", and the routine that it is a precision and form of, such as "iamax" or "gerc".
    std::string name, routine;
    // The parameters after the handle, in lower case, and their C types.
    std::vector<std::string> parameters, c_types;
    tachy_status (*call)(tachy_handle, const int64_t *arguments);
    // Whether it has a symmetric, triangular, banded, packed or diagonal matrix.
    bool is_shaped = false;

    // For those, the name of the array that it writes, and whether it is trsm or like it.
    const char *output() const;
    bool solves() const { return is_shaped && (routine.find("sv") == 2 || is("trsm")); }
    bool is(const char *other) const { return routine == other; }
    bool named(const char *part) const { return name.find(part) != std::string::npos; }
    bool has(const std::string &parameter) const;
    // What an _ex function supports, as values of its `_type` parameters. For others, one empty list.
    std::vector<Types> supported_types() const;
};

// Every routine in the header.
const std::vector<Function> &functions();
const Function &function_named(const char *name);

// How the members of a batch lie. A stride cannot describe the last two, and is then even.
enum Spacing { EVEN, BACKWARDS, INTERLEAVED, SCATTERED, SEPARATE };

struct Scenario {
    int m = 5, n = 7, k = 3, kl = 2, ku = 1, batch = 3;
    const char *operations = "NN";
    // The letters of the side, the triangle and the diagonal.
    const char *shape = "LUN";
    int incx = 1, incy = 1;
    // Added to leading dimensions and strides, and the elements before the first.
    int padding = 0, offset = 0;
    Value alpha = {2, -1}, beta = {-3, 1};
    // Letters that say where memory is: h for the host, d for the handle's device, o for the other device.
    // Arrays take turns with theirs.
    const char *arrays = "h";
    char scalars = 'h', lists = 'h';
    Spacing spacing = EVEN;
    // Whether all members share the first array that is only read, and whether the output is an input, where it may be.
    bool shared = false, in_place = false;
    // Values are such that no sum is rounded, unless they are rough.
    bool rough = false;
    // The allocations of this argument end one element early.
    std::string cut_short;
};

// One allocation, of which any element may be a gap.
struct Block {
    std::vector<Value> values;
    enum Use : char { GAP, GIVEN, WRITTEN };
    std::vector<Use> uses;
    Bytes before;
    char place;
    void *memory;
};

// Which elements of a matrix are stored, and where.
struct Pattern {
    // For those that are not: 0 if there are none, z for zeros, u for zeros and a unit diagonal, s or h for a mirror.
    char fill = 0;
    bool is_band = false, is_packed = false;
    int rows = 0, columns = 0, below = 0, above = 0;
};

// A pointer argument.
struct Array {
    std::string name;
    tachy_datatype type;
    int rows = 1, columns = 1, increment = 1, leading = 0;
    // Where it has one, methods take its rows and columns, and not the stored ones.
    Pattern pattern;
    std::vector<Block> blocks;
    // The block of each member, and the element of it that the caller points at.
    std::vector<std::pair<int, long>> members;

    bool has(int row, int column) const;
    long index(int member, int row, int column) const;
    Value get(int member, int row = 0, int column = 0) const;
    // Rounds to the array's type.
    void put(Value value, int member, int row = 0, int column = 0);
};

// The arguments of one call, in memory that lasts as long as this does.
class Problem {
  public:
    Problem(const Function &function, const Types &types, const Scenario &scenario, tachy_handle owner = handle);
    ~Problem();
    Problem(const Problem &) = delete;

    const Function &function;
    Scenario scenario;
    std::vector<Array> arrays;
    std::vector<int64_t> arguments;

    int64_t &argument(const std::string &name);
    Array &array(const std::string &name);
    tachy_status call() { return function.call(owner, arguments.data()); }
    // False, and counted as a skip, if the device lacks f64. Any other error fails the test.
    bool run();
    // Works out what the call should leave, with plain loops.
    void solve();
    // Checks that memory holds what `solve` found, or without it what it held, and that gaps keep their bits.
    void check();
    // What the call's arrays hold, without the gaps.
    Bytes contents();
    // Fails the test, and says which call it was.
    void require(bool condition, const std::string &what);
    void expect(tachy_status status, const std::string &cause);

  private:
    tachy_handle owner;
    std::vector<std::pair<char, void *>> allocations;
    uint32_t seed = 1;

    void *place(char where, const void *bytes, size_t size);
    void shape(Array &array);
    void shape_in_part(Array &array);
    void lay_out(Array &array, bool shared);
    bool is_unread(const std::string &name) const;
    void fill(Array &array);
    void bind(Array &array);
    // Multiplies it by the matrix, so that solving rounds nothing.
    void make_solvable(Array &right, int member);
    void solve_shaped(int member);
};

// A scenario that differs from the default by some assignments to `s`.
#define WITH(...)                                                                                                      \
    ([&] {                                                                                                             \
        Scenario s;                                                                                                    \
        __VA_ARGS__;                                                                                                   \
        return s;                                                                                                      \
    }())

using Filter = bool (*)(const Function &);
inline bool any(const Function &) { return true; }

// Until `finish`, so that later tests find its pipelines compiled.
void keep_device_open();

// On Vulkan, where calls are slow, `for_each` takes one in this many of the shaped functions, and others next time.
inline int thinning = 1;

template <class Visit> void for_each(Filter filter, Visit visit) {
    static int start = 0;
    keep_device_open();
    int visits = 0, turn = start++;
    for (const Function &function : functions())
        if (filter(function) && (!function.is_shaped || on_cpu() || turn++ % thinning == 0))
            for (const Types &types : function.supported_types()) visit(function, types), visits++;
    CHECK(visits > 0);
}

inline void check(const Function &function, const Types &types, const Scenario &scenario) {
    Problem problem(function, types, scenario);
    if (problem.run()) problem.solve();
    problem.check();
}

inline void check(const Scenario &scenario, Filter filter = any) {
    for_each(filter, [&](const Function &function, const Types &types) { check(function, types, scenario); });
}

bool is_complex(tachy_datatype type);
// A handle on the device that is not under test, or without Vulkan another on the CPU.
tachy_handle other_handle();
// Counts a skip and gives true if the status says that the device lacks f64.
bool lacks_f64(tachy_status status);
// Closes that handle and shows the skips, at the end of `main`.
int finish(int exit_status);

// A copy of some values in memory from `tachy_malloc`.
template <class T> struct OnDevice {
    T *data;
    size_t count;

    OnDevice(const std::vector<T> &values, tachy_handle owner = handle)
        : data(static_cast<T *>(upload(owner, values.data(), values.size() * sizeof(T)))), count(values.size()) {}
    OnDevice(std::initializer_list<T> values) : OnDevice(std::vector<T>(values)) {}
    OnDevice(const OnDevice &) = delete;
    ~OnDevice() { OK(tachy_free(handle, data)); }
    operator T *() const { return data; }
    std::vector<T> read() const {
        std::vector<T> values(count);
        OK(tachy_memcpy(handle, values.data(), data, count * sizeof(T)));
        return values;
    }
    bool is(const std::vector<T> &expected) const { return read() == expected; }
};

const tachy_operation N = tachy_operation_none, T = tachy_operation_transpose;
const tachy_datatype F16 = tachy_datatype_f16_r, BF16 = tachy_datatype_bf16_r, F32 = tachy_datatype_f32_r,
                     F64 = tachy_datatype_f64_r, C32 = tachy_datatype_f32_c, C64 = tachy_datatype_f64_c,
                     I8 = tachy_datatype_i8_r, I32 = tachy_datatype_i32_r;

#endif
