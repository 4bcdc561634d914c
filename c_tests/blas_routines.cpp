// Every BLAS routine in the header, in every precision, form and combination of types, against plain loops.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "blas_problem.h"

static bool batched(const Function &function) { return function.has("batch_count"); }
static bool on_vectors(const Function &function) {
    return function.has("n") && !function.has("m") && !function.is_shaped;
}
static bool on_matrices(const Function &function) { return function.has("m") || function.is_shaped; }
static bool general(const Function &function) { return function.has("m") && !function.is_shaped; }

static void memory_may_be_anywhere_in_either_pointer_mode() {
    check(WITH(s.padding = 2));
    check(WITH(s.padding = 2, s.arrays = "d", s.scalars = s.lists = 'd'));
    check(WITH(s.arrays = "o", s.scalars = s.lists = 'o', s.incx = 2, s.padding = 1));
    OK(tachy_set_pointer_mode(handle, tachy_pointer_mode_device));
    check(WITH(s.arrays = "d", s.scalars = s.lists = 'd', s.offset = 1));
    check(WITH(s.arrays = "hdo", s.scalars = 'd', s.incy = -2, s.padding = 1));
    check(WITH(s.arrays = "dh", s.lists = 'd', s.incx = -1, s.offset = 3));
}

static void increments_may_be_negative_unequal_or_zero() {
    for (const char *arrays : {"h", "d"})
        for (auto pair : {std::pair{3, 2}, {-1, 1}, {1, -3}, {-2, -2}, {0, 1}, {1, 0}, {0, 0}})
            check(WITH(s.arrays = arrays, s.n = 5, s.m = 4, s.incx = pair.first, s.incy = pair.second, s.padding = 1),
                  [](const Function &function) { return function.has("incx"); });
}

static void matrices_take_every_operation() {
    for (const char *operations : {"NT", "NC", "TN", "TT", "TC", "CN", "CT", "CC"})
        check(WITH(s.operations = operations, s.arrays = operations[1] == 'T' ? "h" : "d", s.padding = 3, s.incx = -2),
              [](const Function &function) { return function.has("transa"); });
}

static void members_of_a_batch_may_lie_in_any_way() {
    for (Spacing spacing : {BACKWARDS, INTERLEAVED, SCATTERED, SEPARATE})
        for (const char *arrays : {"h", "d", "dho"})
            check(WITH(s.spacing = spacing, s.arrays = arrays, s.lists = arrays[0], s.incy = -1, s.padding = 1),
                  batched);
    for (const char *arrays : {"h", "d"}) {
        check(WITH(s.arrays = arrays, s.shared = true), batched);
        check(WITH(s.arrays = arrays, s.batch = 1), batched);
    }
    check(WITH(s.arrays = "d", s.batch = 300, s.m = s.n = s.k = 4), [](const Function &function) {
        return batched(function) && (!function.is_shaped || function.name[0] == 's');
    });
}

static void what_a_factor_of_zero_multiplies_is_not_read() {
    for (char scalars : {'h', 'd'})
        for (auto pair : {std::pair{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}})
            check(WITH(s.arrays = "d", s.scalars = scalars, s.alpha = pair.first, s.beta = pair.second, s.padding = 1),
                  [](const Function &function) { return function.has("alpha"); });
}

static void an_output_may_be_its_input() {
    for (const char *arrays : {"h", "d", "o"})
        check(WITH(s.arrays = arrays, s.in_place = true, s.operations = "NT", s.padding = 1),
              [](const Function &function) { return function.is("geam") || function.has("d") || function.is_shaped; });
}

static void sizes_may_be_zero_or_one() {
    check(WITH(s.arrays = "d", s.scalars = 'd', s.n = 0));
    check(WITH(s.m = 0), on_matrices);
    check(WITH(s.k = 0), on_matrices);
    check(WITH(s.arrays = "d", s.scalars = 'd', s.k = 0, s.beta = 0), on_matrices);
    check(WITH(s.m = s.n = s.k = 1, s.incx = -2));
    check(WITH(s.arrays = "d", s.m = 1, s.padding = 2), on_matrices);
    check(WITH(s.arrays = "d", s.n = 1, s.padding = 2, s.operations = "CT"), on_matrices);
}

static void sizes_pass_the_edges_of_tiles_and_tasks() {
    for (int n : {16, 33, 255, 1025, 9001})
        check(WITH(s.arrays = "d", s.n = n, s.batch = 2, s.offset = n % 2, s.padding = 1), on_vectors);
    check(WITH(s.arrays = "d", s.n = 150001),
          [](const Function &function) { return on_vectors(function) && !batched(function); });
    check(WITH(s.arrays = "d", s.n = 2049, s.incx = 2, s.incy = -3), on_vectors);
    check(WITH(s.arrays = "d", s.m = 65, s.n = 33, s.k = 17, s.beta = 0, s.padding = 1), on_matrices);
    check(WITH(s.arrays = "d", s.m = 3, s.n = 2, s.k = 4099, s.beta = 0, s.operations = "TN"), general);
    check(WITH(s.arrays = "d", s.m = 131, s.n = 67, s.k = 35, s.batch = 2, s.operations = "CT"), general);
    for (const char *operations : {"NN", "CN"})
        check(WITH(s.arrays = "d", s.m = 517, s.n = 301, s.batch = 1, s.operations = operations),
              [](const Function &function) { return general(function) && !function.has("k") && !batched(function); });
}

static void random_scenarios() {
    uint32_t seed = 7;
    auto below = [&](int limit) { return int((seed = seed * 1664525 + 1013904223) >> 8) % limit; };
    const char *operations[] = {"NN", "NT", "NC", "TN", "TT", "TC", "CN", "CT", "CC"}, *places[] = {"h", "d", "dh"};
    const int increments[] = {1, 1, 1, 2, -1, -3};
    const Value factors[] = {0, 1, -1, 2, {1, 2}};
    for (int round = 0; round < (on_cpu() ? 40 : 3); round++)
        for_each(any, [&](const Function &function, const Types &types) {
            Scenario s;
            int limit = (on_matrices(function) ? 5 : 40) << below(4);
            s.m = 1 + below(limit), s.n = 1 + below(limit), s.k = 1 + below(limit), s.batch = 1 + below(4);
            s.operations = operations[below(9)], s.incx = increments[below(6)], s.incy = increments[below(6)];
            s.padding = below(3), s.offset = below(3), s.alpha = factors[below(5)], s.beta = factors[below(5)];
            s.arrays = places[below(3)], s.scalars = "hd"[below(2)], s.lists = "hd"[below(2)];
            s.spacing = Spacing(below(5)), s.shared = !below(4), s.in_place = !below(3);
            const char shape[] = {"LR"[below(2)], "UL"[below(2)], "NU"[below(2)], 0};
            s.shape = shape, s.kl = below(limit), s.ku = below(limit);
            if (!function.is_shaped || round % 4 == 0) check(function, types, s);
        });
}

static void bits_depend_on_neither_threads_nor_alignment_nor_place() {
    tachy_handle one = new_handle(device, 1), three = new_handle(device, 3);
    auto compare = [&](Scenario s, Filter filter) {
        s.rough = true;
        for_each(filter, [&](const Function &function, const Types &types) {
            s.arrays = "d", s.offset = 0;
            Problem first(function, types, s, one);
            s.arrays = "h", s.offset = 3;
            Problem second(function, types, s, three);
            s.arrays = "d", s.offset = 1;
            Problem third(function, types, s, three);
            if (!first.run() || !second.run() || !third.run()) return;
            Bytes bits = first.contents();
            second.require(second.contents() == bits, "the bits differ");
            third.require(third.contents() == bits, "the bits differ");
        });
    };
    compare(WITH(s.n = 1001, s.batch = 5), on_vectors);
    compare(WITH(s.n = 300007), [](const Function &function) { return function.has("result") && !batched(function); });
    compare(WITH(s.m = 37, s.n = 29, s.k = 41, s.batch = 7), general);
    for (const char *operations : {"NN", "TN"}) {
        compare(WITH(s.m = 701, s.n = 523, s.operations = operations),
                [](const Function &function) { return function.is("gemv") && !batched(function); });
        if (on_cpu())
            compare(WITH(s.m = 203, s.n = 157, s.k = 531, s.operations = operations),
                    [](const Function &function) { return function.is("gemm") && !batched(function); });
    }
    OK(tachy_destroy_handle(one));
    OK(tachy_destroy_handle(three));
}

static void a_null_handle_or_pointer_is_refused() {
    for_each(any, [](const Function &function, const Types &types) {
        Problem problem(function, types, WITH(s.arrays = "d", s.scalars = 'd'));
        CHECK(function.call(nullptr, problem.arguments.data()) == tachy_status_invalid_handle);
        for (Array &array : problem.arrays) {
            int64_t pointer = std::exchange(problem.argument(array.name), 0);
            problem.expect(tachy_status_invalid_pointer, "tachy_" + function.name + ": " + array.name + " is null");
            problem.argument(array.name) = pointer;
        }
        problem.check();
    });
}

static void an_extent_past_its_allocation_is_refused_before_anything_is_written() {
    for (Spacing spacing : {EVEN, BACKWARDS, SEPARATE})
        for_each(any, [&](const Function &function, const Types &types) {
            for (size_t i = 0; i < function.parameters.size(); i++) {
                const std::string &name = function.parameters[i];
                if (!function.has("inc" + name) && !function.has("ld" + name) && name != "param" && name != "a")
                    continue;
                if (function.is("rotg")) continue;
                Problem problem(function, types,
                                WITH(s.arrays = "d", s.spacing = spacing, s.incy = -2, s.cut_short = name));
                problem.expect(tachy_status_invalid_size, function.name + ": " + name + ": ");
                problem.check();
            }
        });
}

static void other_combinations_of_types_are_refused_by_name() {
    const Types all = {F16, BF16, F32, F64, C32, C64, I8, I32, tachy_datatype_u8_r};
    for (const Function &function : functions()) {
        if (!function.named("_ex")) continue;
        std::vector<Types> supported = function.supported_types();
        Problem problem(function, supported[0], Scenario());
        Types types = supported[0];
        // Every combination for a plain form, and a sample for the others.
        for (int number = 0; number < std::pow(all.size(), types.size()); number += batched(function) ? 101 : 1) {
            for (size_t i = 0, rest = number, next = 0; i < function.parameters.size(); i++)
                if (strstr(function.parameters[i].c_str(), "_type"))
                    problem.arguments[i] = types[next++] = all[rest % all.size()], rest /= all.size();
            if (std::find(supported.begin(), supported.end(), types) == supported.end())
                problem.expect(tachy_status_not_implemented, types[0] == BF16 ? "_type bf16_r" : "is not supported");
        }
        problem.check();
    }
}

static void the_size_that_a_query_gives_is_enough() {
    for_each(any, [](const Function &function, const Types &types) {
        bool long_vectors = on_vectors(function) && function.has("result");
        Problem problem(function, types, WITH(s.arrays = "d", s.batch = 2, s.n = long_vectors ? 70001 : 7, s.k = 4099));
        size_t bytes;
        OK(tachy_start_device_memory_size_query(handle));
        tachy_status first = problem.call();
        problem.expect(tachy_status_size_unchanged, "");
        OK(tachy_stop_device_memory_size_query(handle, &bytes));
        CHECK(first == (bytes ? tachy_status_size_increased : tachy_status_size_unchanged) && bytes % 64 == 0);
        problem.check();
        OK(tachy_set_device_memory_size(handle, bytes ? bytes : 1));
        problem.run();
    });
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(memory_may_be_anywhere_in_either_pointer_mode),
        TEST(increments_may_be_negative_unequal_or_zero),
        TEST(matrices_take_every_operation),
        TEST(members_of_a_batch_may_lie_in_any_way),
        TEST(what_a_factor_of_zero_multiplies_is_not_read),
        TEST(an_output_may_be_its_input),
        TEST(sizes_may_be_zero_or_one),
        TEST(sizes_pass_the_edges_of_tiles_and_tasks),
        TEST(random_scenarios),
        TEST(bits_depend_on_neither_threads_nor_alignment_nor_place),
        TEST(a_null_handle_or_pointer_is_refused),
        TEST(an_extent_past_its_allocation_is_refused_before_anything_is_written),
        TEST(other_combinations_of_types_are_refused_by_name),
        TEST(the_size_that_a_query_gives_is_enough),
    };
    thinning = getenv("TACHY_TEST_ALL") ? 1 : 11;
    return finish(run_tests(argc, argv, tests, COUNT(tests)));
}
