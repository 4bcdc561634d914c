// What a handle keeps for BLAS: modes, streams, workspace and the numerics check. Also transfers, order and threads.
#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <thread>

#include "blas_problem.h"

extern "C" {
#include "models.h"
}

using Floats = std::vector<float>;
const float ZERO = 0, ONE = 1, TWO = 2;

static void modes_are_kept_for_each_handle() {
    tachy_initialize();
    tachy_handle second = new_handle(device, 1);
    tachy_pointer_mode pointers;
    tachy_atomics_mode atomics;
    OK(tachy_set_pointer_mode(second, tachy_pointer_mode_device));
    OK(tachy_set_atomics_mode(second, tachy_atomics_mode_not_allowed));
    REFUSED(tachy_set_pointer_mode(second, tachy_pointer_mode(2)), invalid_value, "2 is not a tachy_pointer_mode");
    REFUSED(tachy_set_atomics_mode(second, tachy_atomics_mode(2)), invalid_value, "2 is not a tachy_atomics_mode");
    for (tachy_handle asked : {handle, second}) {
        OK(tachy_get_pointer_mode(asked, &pointers));
        OK(tachy_get_atomics_mode(asked, &atomics));
        CHECK(pointers == (asked == second) && atomics == (asked == handle));
    }
    REFUSED(tachy_get_pointer_mode(handle, nullptr), invalid_pointer, "mode");
    REFUSED(tachy_get_atomics_mode(nullptr, nullptr), invalid_handle, "handle");
    OK(tachy_destroy_handle(second));
}

static void streams_share_one_order() {
    tachy_stream streams[2], current;
    OK(tachy_get_stream(handle, &current));
    CHECK(current == nullptr);
    OnDevice<float> x{1, 2};
    for (tachy_stream &stream : streams) OK(tachy_create_stream(handle, &stream));
    for (int turn = 0; turn < 4; turn++) {
        OK(tachy_set_stream(handle, streams[turn % 2]));
        OK(tachy_get_stream(handle, &current));
        CHECK(current == streams[turn % 2]);
        OK(tachy_sscal(handle, 2, &TWO, x, 1));
    }
    OK(tachy_stream_synchronize(streams[0]));
    OK(tachy_stream_synchronize(nullptr));
    for (tachy_stream stream : streams) OK(tachy_destroy_stream(stream));
    CHECK(x.is({16, 32}));
    REFUSED(tachy_set_stream(handle, streams[0]), invalid_value, "stream");
    REFUSED(tachy_stream_synchronize(streams[0]), invalid_handle, "stream");
    REFUSED(tachy_destroy_stream(streams[0]), invalid_handle, "stream");
    REFUSED(tachy_set_vector_async(1, 4, &ONE, 1, x, 1, streams[0]), invalid_value, "stream");
    OK(tachy_set_stream(handle, nullptr));
    if (on_cpu()) return;
    OK(tachy_create_stream(other_handle(), &current));
    REFUSED(tachy_set_stream(handle, current), invalid_value, "the stream is on cpu");
    OK(tachy_destroy_stream(current));
}

static void transfers_skip_the_gaps() {
    tachy_stream stream;
    OK(tachy_create_stream(handle, &stream));
    const Floats source = {1, 2, 3, 4, 5, 6, 7};
    for (bool async : {false, true}) {
        OnDevice<float> vector(Floats(7)), matrix(Floats(7));
        Floats first(5), second(6);
        const float *from = source.data();
        OK(async ? tachy_set_vector_async(3, 4, from, 2, vector, 3, stream)
                 : tachy_set_vector(3, 4, from, 2, vector, 3));
        OK(async ? tachy_set_matrix_async(2, 2, 4, from, 3, matrix, 5, stream)
                 : tachy_set_matrix(2, 2, 4, from, 3, matrix, 5));
        OK(tachy_sscal(handle, 7, &TWO, vector, 1));
        OK(async ? tachy_get_vector_async(3, 4, vector, 3, first.data(), 2, stream)
                 : tachy_get_vector(3, 4, vector, 3, first.data(), 2));
        OK(async ? tachy_get_matrix_async(2, 2, 4, matrix, 5, second.data(), 4, nullptr)
                 : tachy_get_matrix(2, 2, 4, matrix, 5, second.data(), 4));
        OK(tachy_stream_synchronize(stream));
        CHECK(vector.is({2, 0, 0, 6, 0, 0, 10}) && matrix.is({1, 2, 0, 0, 0, 4, 5}));
        CHECK(first == Floats({2, 0, 6, 0, 10}) && second == Floats({1, 2, 0, 0, 4, 5}));
    }
    OK(tachy_destroy_stream(stream));
    // Elements of an odd size, between two devices.
    OnDevice<char> letters({'a', 'b', 'c', 'd', 'e', 'f'}, other_handle()), spaced(std::vector<char>(10, '.'));
    OK(tachy_set_vector(2, 3, letters, 1, spaced + 1, 2));
    CHECK(holds(spaced, ".abc...def", 10));
}

static void transfers_check_sizes_then_pointers() {
    OnDevice<float> x{1, 2, 3};
    float host[4] = {};
    OK(tachy_set_vector(0, -1, nullptr, 0, nullptr, 0));
    OK(tachy_get_matrix(-1, 0, 4, nullptr, 0, nullptr, 0));
    REFUSED(tachy_set_vector(-1, 4, nullptr, 1, nullptr, 1), invalid_size, "n is -1");
    REFUSED(tachy_set_vector(1, 0, nullptr, 1, nullptr, 1), invalid_size, "elem_size is 0");
    REFUSED(tachy_get_vector(1, 4, nullptr, 1, nullptr, -1), invalid_size, "incy is -1");
    REFUSED(tachy_set_matrix(3, 1, 4, nullptr, 2, nullptr, 3), invalid_size, "lda is 2, but must be at least 3");
    REFUSED(tachy_set_vector(1, 4, nullptr, 1, x, 1), invalid_pointer, "x: ");
    REFUSED(tachy_get_matrix(1, 1, 4, x, 1, nullptr, 1), invalid_pointer, "b: ");
    REFUSED(tachy_set_vector(2, 4, host, 1, x, 3), invalid_size, "y: 16 bytes");
    REFUSED(tachy_get_matrix(2, 2, 4, x, 2, host, 2), invalid_size, "a: 16 bytes");
    CHECK(x.is({1, 2, 3}) && host[0] == 0);
}

// A call that needs workspace: on the CPU to pack matrices, and on a GPU for partial sums.
struct Hungry {
    static const int SIDE = 600;
    OnDevice<float> ones{Floats(SIDE * SIDE, 1)}, out{Floats(SIDE * SIDE, -1)};

    tachy_status call(tachy_handle owner = handle) {
        if (!on_cpu()) return tachy_sasum(owner, SIDE * SIDE, ones, 1, out);
        return tachy_sgemm(owner, T, T, SIDE, SIDE, SIDE, &ONE, ones, SIDE, ones, SIDE, &ZERO, out, SIDE);
    }
    // Whether the call ran since this was last asked.
    bool ran() {
        float first = out.read()[0], unset = -1;
        CHECK(first == unset || first == (on_cpu() ? SIDE : SIDE * SIDE));
        OK(tachy_memcpy(handle, out, &unset, sizeof unset));
        return first != unset;
    }
    size_t need() {
        size_t bytes;
        OK(tachy_start_device_memory_size_query(handle));
        CHECK(call() == tachy_status_size_increased && call() == tachy_status_size_unchanged);
        OK(tachy_stop_device_memory_size_query(handle, &bytes));
        CHECK(bytes > 64 && bytes % 64 == 0 && !ran());
        return bytes;
    }
};

static void a_size_query_follows_no_pointer() {
    size_t bytes = 1;
    float x = 1;
    REFUSED(tachy_stop_device_memory_size_query(handle, &bytes), size_query_mismatch, "no size query");
    OK(tachy_start_device_memory_size_query(handle));
    REFUSED(tachy_start_device_memory_size_query(handle), size_query_mismatch, "already");
    CHECK(tachy_sscal(handle, 1, &TWO, &x, 1) == tachy_status_size_unchanged && x == 1);
    CHECK(tachy_saxpy(handle, 5, nullptr, nullptr, 1, nullptr, 1) == tachy_status_size_unchanged);
    REFUSED(tachy_stop_device_memory_size_query(handle, nullptr), invalid_pointer, "size");
    CHECK(tachy_is_device_memory_size_query(handle));
    OK(tachy_stop_device_memory_size_query(handle, &bytes));
    CHECK(bytes == 0 && !tachy_is_device_memory_size_query(handle) && !tachy_is_device_memory_size_query(nullptr));
    OK(tachy_sscal(handle, 1, &TWO, &x, 1));
    CHECK(x == 2);
}

static void a_size_query_covers_an_alpha_of_zero() {
    tachy_handle_options options = {sizeof options, "cpu", 4, nullptr, nullptr, nullptr};
    tachy_handle own;
    OK(tachy_create_handle_with_options(&options, &own));
    const int zero = 0, two = 2;
    std::vector<int> out(200 * 128, 3);
    auto call = [&] {
        return tachy_gemm_ex(own, N, N, 200, 128, 32, &zero, nullptr, I8, 200, nullptr, I8, 32, &two, out.data(), I32,
                             200, out.data(), I32, 200, I32, tachy_gemm_algo_standard, 0, 0);
    };
    size_t bytes;
    OK(tachy_start_device_memory_size_query(own));
    CHECK(call() == tachy_status_size_increased);
    OK(tachy_stop_device_memory_size_query(own, &bytes));
    OK(tachy_set_device_memory_size(own, bytes));
    OK(call());
    CHECK(out == std::vector<int>(out.size(), 6));
    OK(tachy_destroy_handle(own));
}

static void a_workspace_grows_unless_it_is_fixed() {
    Hungry hungry;
    size_t need = hungry.need(), size;
    OK(hungry.call());
    OK(tachy_get_device_memory_size(handle, &size));
    CHECK(hungry.ran() && size > need - 64 && tachy_is_managing_device_memory(handle));
    OK(tachy_set_device_memory_size(handle, need - 64));
    REFUSED(hungry.call(), memory_error, "bytes of workspace");
    CHECK(!hungry.ran() && !tachy_is_managing_device_memory(handle));
    OK(tachy_set_device_memory_size(handle, need));
    REFUSED(tachy_set_device_memory_size(handle, SIZE_MAX), memory_error, "");
    OK(hungry.call());
    OK(tachy_get_device_memory_size(handle, &size));
    CHECK(hungry.ran() && size == need);
    OK(tachy_set_device_memory_size(handle, 0));
    CHECK(tachy_is_managing_device_memory(handle));

    for (const char *variable : {"TACHY_DEVICE_MEMORY_SIZE", "ROCBLAS_DEVICE_MEMORY_SIZE"}) {
        CHECK(setenv(variable, "64", 1) == 0);
        tachy_handle fixed = new_handle(device, 0);
        CHECK(unsetenv(variable) == 0);
        REFUSED(hungry.call(fixed), memory_error, "fixed at 64");
        OK(tachy_destroy_handle(fixed));
    }
}

static void a_workspace_may_be_lent() {
    Hungry hungry;
    size_t need = hungry.need();
    const Bytes marks(need + 64, 0xab);
    {
        OnDevice<unsigned char> memory(marks);
        REFUSED(tachy_set_workspace(handle, memory + 4, need), invalid_pointer, "aligned to 64 bytes");
        REFUSED(tachy_set_workspace(handle, memory, need + 128), invalid_size, "the workspace");
        OK(tachy_set_workspace(handle, memory, need - 64));
        REFUSED(hungry.call(), memory_error, "bytes of workspace");
        OK(tachy_set_workspace(handle, memory, need));
        OK(hungry.call());
        CHECK(hungry.ran() && !memory.is(marks) && holds(memory + need, marks.data(), 64));
    }
    REFUSED(hungry.call(), invalid_pointer, "the workspace: the memory has been freed");
    if (!on_cpu()) {
        REFUSED(tachy_set_workspace(handle, OnDevice<unsigned char>(marks, other_handle()), 64), invalid_pointer,
                "device");
    }
    OK(tachy_set_workspace(handle, nullptr, 0));
    OK(hungry.call());
    CHECK(hungry.ran() && tachy_is_managing_device_memory(handle));
}

// Gives what `call` prints on a new handle for which a variable is set, and checks its status.
template <class Call> static std::string printed(const char *variable, const char *mode, bool fails, Call call) {
    CHECK(setenv(variable, mode, 1) == 0);
    tachy_handle checking = new_handle(device, 1);
    int saved = dup(2), file = open("stderr", O_RDWR | O_CREAT | O_TRUNC, 0600);
    CHECK(unsetenv(variable) == 0 && dup2(file, 2) >= 0);
    tachy_status status = call(checking);
    char text[1000] = {};
    CHECK(dup2(saved, 2) >= 0 && pread(file, text, sizeof text - 1, 0) >= 0 && close(file) == 0 && close(saved) == 0);
    CHECK(status == (fails ? tachy_status_check_numerics_fail : tachy_status_success));
    OK(tachy_destroy_handle(checking));
    return text;
}

static void numerics_are_checked_as_each_bit_asks() {
    const char *variable = "TACHY_CHECK_NUMERICS";
    const std::string input = "Function name:\ttachy_sscal :- Input :\t has_NaN ";
    const std::string output = "Function name:\ttachy_sscal :- Output :\t has_NaN ";
    float last;
    // The NaN is in a gap.
    auto doubling = [&](float value) {
        return [&, value](tachy_handle checking) {
            OnDevice<float> x{value, NAN, 1};
            tachy_status status = tachy_sscal(checking, 2, &TWO, x, 2);
            last = x.read()[2];
            return status;
        };
    };
    const char *zero = "0 has_zero 1 has_Inf 0 has_denorm 0\n", *nan = "1 has_zero 0 has_Inf 0 has_denorm 0\n";
    CHECK(printed(variable, "0", false, doubling(NAN)) == "");
    CHECK(printed(variable, "1", false, doubling(0)) == input + zero + output + zero);
    CHECK(printed(variable, "2", false, doubling(0)) == "");
    CHECK(printed(variable, "2", false, doubling(NAN)) == input + nan + output + nan);
    CHECK(printed(variable, "2", false, doubling(3e38f)) == output + "0 has_zero 0 has_Inf 1 has_denorm 0\n");
    CHECK(printed(variable, "4", true, doubling(INFINITY)) == "" && last == 1);
    REFUSED(tachy_status_check_numerics_fail, check_numerics_fail, "tachy_sscal: x holds an infinity before the call");
    CHECK(printed(variable, "4", true, doubling(3e38f)) == "" && last == 2);
    CHECK(printed(variable, "0x6", true, doubling(1e-40f)) == input + "0 has_zero 0 has_Inf 0 has_denorm 1\n");
    CHECK(printed(variable, "14", false, doubling(1e-40f)) == "");
    CHECK(printed(variable, "12", true, doubling(NAN)) == "");
    CHECK(printed(variable, "8", false, doubling(NAN)) == "");
    CHECK(printed("ROCBLAS_CHECK_NUMERICS", "6", true, doubling(NAN)) == input + nan);
    CHECK(setenv("ROCBLAS_CHECK_NUMERICS", "6", 1) == 0);
    CHECK(printed(variable, "0", false, doubling(NAN)) == "" && unsetenv("ROCBLAS_CHECK_NUMERICS") == 0);

    tachy_handle refused;
    CHECK(setenv(variable, "yes", 1) == 0);
    REFUSED(try_handle(device, 1, &refused), invalid_value, variable);
    CHECK(unsetenv(variable) == 0);
}

static void only_what_a_call_uses_is_checked_for_numerics() {
    printed("TACHY_CHECK_NUMERICS", "4", false, [](tachy_handle checking) {
        return tachy_sgemm(checking, N, N, 1, 1, 1, &ONE, &TWO, 1, &TWO, 1, OnDevice<float>{0}, OnDevice<float>{NAN},
                           1);
    });
    for (float b : {4.0f, NAN})
        printed("TACHY_CHECK_NUMERICS", "4", std::isnan(b), [&](tachy_handle checking) {
            float values[] = {3, b, NAN, NAN};
            return tachy_srotg(checking, values, values + 1, values + 2, values + 3);
        });
    printed("TACHY_CHECK_NUMERICS", "4", false, [](tachy_handle checking) {
        return tachy_srotm(checking, 1, OnDevice<float>{1}, 1, OnDevice<float>{2}, 1,
                           OnDevice<float>{0, NAN, 1, 1, NAN});
    });
}

// Adds `count` times `x` to `y`, each time by a factor of 1 that the call before has just computed on the device.
static void enqueue_chain(int count, int n, const float *x, float *y, const float *unit, float *factor) {
    for (int step = 0; step < count; step++) {
        OK(tachy_sscal(handle, 1, &ZERO, factor, 1));
        OK(tachy_sdot(handle, 2, unit, 1, unit, 1, factor));
        OK(tachy_saxpy(handle, n, factor, x, 1, y, 1));
    }
}

static void copies_and_frees_wait_for_the_calls_before_them() {
    OK(tachy_set_pointer_mode(handle, tachy_pointer_mode_device));
    const int n = 5000;
    OnDevice<float> y{Floats(n, 0)}, unit{0, 1}, factor{7};
    {
        OnDevice<float> x(Floats(n, 1));
        enqueue_chain(400, n, x, y, unit, factor);
        OK(tachy_memcpy(handle, x, Floats(n, 1000).data(), n * sizeof(float)));
        enqueue_chain(3, n, x, y, unit, factor);
    }
    OnDevice<float> reused(Floats(n, -1));
    CHECK(y.is(Floats(n, 3400)));

    tachy_handle brief = new_handle(device, 1);
    OK(tachy_snrm2(brief, 4, reused, 1, factor));
    OK(tachy_destroy_handle(brief));
    CHECK(factor.is({2}));
}

static void a_prediction_sees_the_calls_before_it() {
    dense_case made;
    make_dense_case(&made, 4, 1);
    tachy_executor executor = new_executor(handle, dense_model(nullptr));
    OnDevice<float> wanted(Floats(made.x, made.x + 12)), x(Floats(made.x, made.x + 12)), unit{1, 0}, factor{0};
    const float minus = -19;
    OK(tachy_sscal(handle, 12, &minus, x, 1));
    enqueue_chain(20, 12, wanted, x, unit, factor);
    made.inputs[0].data = x;
    tachy_result result;
    OK(tachy_predict(executor, made.inputs, 2, &result));
    check_dense_result(result, &made);
    OK(tachy_destroy_result(result));
    OK(tachy_destroy_executor(executor));
}

static void many_threads_share_a_handle() {
    std::vector<std::thread> threads;
    for (int index = 1; index <= 6; index++)
        threads.emplace_back([index] {
            const int side = 40 * index, n = side * side;
            Floats host(n, index), product(n);
            OnDevice<float> x(host), sum{0};
            for (int round = 0; round < 10; round++) {
                float dot;
                OK(tachy_sasum(handle, n, x, 1, sum));
                OK(tachy_sdot(handle, n, host.data(), 1, x, 1, &dot));
                CHECK(dot == n * index * index && sum.is({float(n * index)}));
                if (round % 5) continue;
                OK(tachy_sgemm(handle, T, T, side, side, side, &ONE, x, side, x, side, &ZERO, product.data(), side));
                CHECK(product == Floats(n, side * index * index));
            }
        });
    for (auto &thread : threads) thread.join();
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(modes_are_kept_for_each_handle),
        TEST(streams_share_one_order),
        TEST(transfers_skip_the_gaps),
        TEST(transfers_check_sizes_then_pointers),
        TEST(a_size_query_follows_no_pointer),
        TEST(a_size_query_covers_an_alpha_of_zero),
        TEST(a_workspace_grows_unless_it_is_fixed),
        TEST(a_workspace_may_be_lent),
        TEST(numerics_are_checked_as_each_bit_asks),
        TEST(only_what_a_call_uses_is_checked_for_numerics),
        TEST(copies_and_frees_wait_for_the_calls_before_them),
        TEST(a_prediction_sees_the_calls_before_it),
        TEST(many_threads_share_a_handle),
    };
    return finish(run_tests(argc, argv, tests, COUNT(tests)));
}
