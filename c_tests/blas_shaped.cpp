// The routines with a symmetric, triangular, banded, packed or diagonal matrix: every option, and every size of block.
// blas_routines has what they share with the others. In both, what a routine must not refer to is a signalling NaN.
#include <cmath>
#include <cstdlib>

#include "blas_problem.h"

const tachy_fill UPPER = tachy_fill_upper, LOWER = tachy_fill_lower;
const tachy_diagonal STORED = tachy_diagonal_non_unit, UNIT = tachy_diagonal_unit;
const tachy_side LEFT = tachy_side_left;
const float ZERO = 0, ONE = 1;

static bool plain(const Function &function) { return function.is_shaped && !function.has("batch_count"); }
static bool level_2(const Function &function) { return plain(function) && function.has("x") && !function.is("dgmm"); }
static bool banded(const Function &function) { return level_2(function) && (function.has("k") || function.has("kl")); }
static bool sided(const Function &function) { return plain(function) && function.has("side"); }
static bool of_rank_k(const Function &function) { return plain(function) && function.has("k") && function.has("c"); }
static bool inverting(const Function &function) { return plain(function) && function.is("trtri"); }

// Each function gets `count` of the combinations of options, and the next function the next ones.
static void check_in_turn(Scenario s, Filter filter, int count) {
    static const char *const SHAPES[] = {"LUN", "RLU", "LLN", "RUN", "LUU", "RLN", "LLU", "RUU"};
    static const char *const OPERATIONS[] = {"NN", "CT", "TN", "NC", "TT", "CC", "NT", "TC", "CN"};
    static int turn = 0;
    for_each(filter, [&](const Function &function, const Types &types) {
        for (int done = 0; done < count; done++, turn++) {
            Scenario own = s;
            own.shape = SHAPES[turn % 8], own.operations = OPERATIONS[turn % 9], own.in_place = turn % 5 < 2;
            if (function.has("side") && own.shape[0] == 'R') std::swap(own.m, own.n);
            check(function, types, own);
        }
    });
}

static void every_option_is_obeyed() {
    check_in_turn(WITH(s.arrays = "d", s.padding = 1, s.incx = -2), plain, on_cpu() ? 72 : 8);
    check_in_turn(WITH(s.m = 19, s.n = 18, s.k = 17, s.kl = 17, s.ku = 0, s.beta = 0), plain, on_cpu() ? 72 : 1);
}

static void vectors_pass_the_edges_of_packs_and_chunks() {
    for (int n : {1, 2, 3, 4, 8, 15, 16, 17, 31, 33, 65})
        if (on_cpu() || n % 16 == 1)
            check_in_turn(WITH(s.n = n, s.m = n + 3, s.k = s.kl = n / 3, s.ku = n / 2), level_2, 4);
    for (auto sizes : {std::pair{40, 7}, {7, 40}})
        check_in_turn(WITH(s.m = sizes.first, s.n = sizes.second, s.k = 0, s.kl = 0, s.ku = 50), banded, 4);
    // On the CPU: several chunks, and vectors that do not fit the stack.
    check_in_turn(WITH(s.arrays = "d", s.m = 260, s.n = on_cpu() ? 1031 : 150, s.k = s.kl = 70, s.incy = -1), level_2,
                  1);
    if (on_cpu()) check_in_turn(WITH(s.m = 1300, s.n = 1100, s.k = 130, s.kl = 90, s.ku = 37, s.incx = 2), banded, 2);
}

static void matrices_pass_the_edges_of_tiles_leaves_and_blocks() {
    for (Filter filter : {sided, of_rank_k, inverting}) {
        check_in_turn(WITH(s.m = 16, s.n = 16, s.k = 1), filter, 2);
        check_in_turn(WITH(s.m = 32, s.n = 64, s.k = 1, s.beta = 1), filter, 2);
        check_in_turn(WITH(s.arrays = "d", s.m = 131, s.n = 67, s.k = 35, s.padding = 1), filter, on_cpu() ? 4 : 1);
    }
    check_in_turn(WITH(s.m = 70, s.n = 2), sided, 2);
    check_in_turn(WITH(s.n = 19, s.k = 1100), of_rank_k, 1);
    check(WITH(s.n = 520, s.shape = "LLN"), [](const Function &function) { return function.name == "strtri"; });
    if (!on_cpu()) return;
    check_in_turn(WITH(s.m = 403, s.n = 101), sided, 2);
    check_in_turn(WITH(s.m = 9, s.n = 2500), sided, 1);
    check_in_turn(WITH(s.n = 397, s.k = 20), of_rank_k, 1);
    check_in_turn(WITH(s.n = 211, s.k = 390), of_rank_k, 1);
    check_in_turn(WITH(s.n = 300), inverting, 2);
}

static void any_member_may_be_inverted_in_place() {
    float first[] = {2, 1, 0, 4}, second[] = {2, 1, 0, 4}, inverse[4] = {};
    const float *matrices[] = {first, second};
    float *inverses[] = {inverse, second};
    OK(tachy_strtri_batched(handle, tachy_fill_lower, tachy_diagonal_non_unit, 2, matrices, 2, inverses, 2, 2));
    for (const float *own : inverses) CHECK(own[0] == 0.5f && own[1] == -0.125f && own[3] == 0.25f);
}

static void bits_do_not_depend_on_threads() {
    if (!on_cpu()) return;
    tachy_handle handles[] = {new_handle(device, 1), new_handle(device, 2), new_handle(device, 5)};
    auto compare = [&](Scenario s, Filter filter) {
        int turn = 0;
        for_each(filter, [&](const Function &function, const Types &types) {
            s.rough = true, s.shape = turn % 2 ? "RLN" : "LUN", s.operations = turn++ % 3 ? "NN" : "TT";
            Bytes first;
            for (tachy_handle owner : handles) {
                Problem problem(function, types, s, owner);
                problem.run();
                if (first.empty()) first = problem.contents();
                problem.require(problem.contents() == first, "the bits differ");
                s.offset = (s.offset + 1) % 4;
            }
        });
    };
    compare(WITH(s.m = s.n = 520, s.k = s.kl = 200), level_2);
    compare(WITH(s.m = 150, s.n = 141), sided);
    compare(WITH(s.n = 170, s.k = 90), of_rank_k);
    compare(WITH(s.n = 200), inverting);
    for (tachy_handle owner : handles) OK(tachy_destroy_handle(owner));
}

static void arguments_are_checked_in_order() {
    auto trsm = [](int side, int uplo, int diag, int m, int lda, int ldb, const float *alpha = nullptr,
                   float *b = nullptr) {
        return tachy_strsm(handle, tachy_side(side), tachy_fill(uplo), N, tachy_diagonal(diag), m, 3, alpha, nullptr,
                           lda, b, ldb);
    };
    REFUSED(trsm(tachy_side_both, 0, 0, -1, 0, 0), invalid_value, "side is 143");
    REFUSED(trsm(LEFT, tachy_fill_full, 0, -1, 0, 0), invalid_value, "uplo is 123");
    REFUSED(trsm(LEFT, UPPER, 130, -1, 0, 0), invalid_value, "diag is 130");
    REFUSED(trsm(LEFT, UPPER, UNIT, -1, 0, 0), invalid_size, "m is -1");
    REFUSED(trsm(tachy_side_right, UPPER, UNIT, 2, 2, 2), invalid_size, "lda is 2, but must be at least 3");
    REFUSED(trsm(LEFT, UPPER, UNIT, 2, 2, 1), invalid_size, "ldb is 1");
    OK(trsm(LEFT, UPPER, UNIT, 0, 0, 0));
    REFUSED(trsm(LEFT, UPPER, UNIT, 2, 2, 2), invalid_pointer, "alpha is null");
    float b[6] = {NAN};
    REFUSED(trsm(LEFT, UPPER, UNIT, 2, 2, 2, &ONE, b), invalid_pointer, "A is null");
    OK(trsm(LEFT, UPPER, UNIT, 2, 2, 2, &ZERO, b));
    CHECK(b[0] == 0);

    const int most = 0x7fffffff;
    REFUSED(tachy_sgbmv(handle, N, 1, 1, 0, -1, &ONE, b, 1, b, 1, &ONE, b, 1), invalid_size, "ku is -1");
    REFUSED(tachy_sgbmv(handle, N, 1, 1, most, most, &ONE, b, most, b, 1, &ONE, b, 1), invalid_size,
            "at least 4294967295");
    REFUSED(tachy_stbsv(handle, LOWER, N, UNIT, 1, 2, b, 2, b, 1), invalid_size, "lda is 2, but must be at least 3");
    REFUSED(tachy_stpmv(handle, LOWER, N, UNIT, 1, b, b, 0), invalid_size, "incx is 0");
    REFUSED(tachy_sspr(handle, LOWER, most, &ONE, b, 1, OnDevice<float>{1}), invalid_size, "A: ");
    REFUSED(tachy_cherk(handle, UPPER, T, 0, 0, nullptr, nullptr, 1, nullptr, nullptr, 1), invalid_value,
            "transA is 112");
    REFUSED(
        tachy_zsyrk(handle, UPPER, tachy_operation_conjugate_transpose, 0, 0, nullptr, nullptr, 1, nullptr, nullptr, 1),
        invalid_value, "transA is 113");
    REFUSED(tachy_strmm(handle, LEFT, UPPER, N, UNIT, 1, 1, &ONE, &ONE, 1, b, 1, b, 2), invalid_size, "C is B");
    OK(tachy_ssyrk(handle, UPPER, N, 2, 0, nullptr, nullptr, 2, &ONE, nullptr, 2));

    OnDevice<float> c{1, 2, 3, 4};
    OK(tachy_sdgmm(handle, LEFT, 2, 2, c, 2, OnDevice<float>{3}, 0, c, 2));
    CHECK(c.is({3, 6, 9, 12}));
}

// An infinity must not meet a zero that only stands for an element outside the triangle.
static void an_infinity_reaches_only_what_depends_on_it() {
    const int n = 150;
    std::vector<float> a(n * n, 1);
    for (int columns : {1, 9})
        for (tachy_fill uplo : {UPPER, LOWER}) {
            std::vector<float> b(n * columns, 1);
            b[70] = INFINITY;
            OK(tachy_strmm(handle, LEFT, uplo, N, STORED, n, columns, &ONE, a.data(), n, b.data(), n, b.data(), n));
            for (int i = 0; i < n; i++)
                CHECK(b[i] == (uplo == UPPER ? (i <= 70 ? INFINITY : n - i) : i >= 70 ? INFINITY : i + 1));
        }
}

static void a_diagonal_may_have_no_reciprocal() {
    if (!on_cpu()) return;
    const float tiny = std::ldexp(1.0f, -140);
    float b[] = {3 * tiny, 5 * tiny};
    OK(tachy_strsm(handle, LEFT, UPPER, N, STORED, 1, 2, &ONE, &tiny, 1, b, 1));
    CHECK(b[0] == 3 && b[1] == 5);
    for (int exponent : {-1000, 1000}) {
        double size = std::ldexp(1.0, exponent);
        tachy_double_complex diagonal = {size, size}, x = {0, 2 * size};
        OK(tachy_ztrsv(handle, UPPER, N, STORED, 1, &diagonal, 1, &x, 1));
        CHECK(x.x == 1 && x.y == 1);
    }
}

static void the_numerics_check_sees_only_what_is_referred_to() {
    setenv("TACHY_CHECK_NUMERICS", "4", 1);
    tachy_handle strict = new_handle(device, 1);
    unsetenv("TACHY_CHECK_NUMERICS");
    for (const char *shape : {"LUN", "RLU"})
        for_each(plain, [&](const Function &function, const Types &types) {
            Problem problem(function, types, WITH(s.shape = shape, s.padding = 1), strict);
            if (problem.run()) problem.solve();
            problem.check();
        });
    float a[] = {1, 0, NAN, 1}, x[] = {1, 1};
    OK(tachy_strmv(strict, LOWER, N, STORED, 2, a, 2, x, 1));
    REFUSED(tachy_strmv(strict, UPPER, N, UNIT, 2, a, 2, x, 1), check_numerics_fail, "A holds NaN");
    OK(tachy_destroy_handle(strict));
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(every_option_is_obeyed),
        TEST(vectors_pass_the_edges_of_packs_and_chunks),
        TEST(matrices_pass_the_edges_of_tiles_leaves_and_blocks),
        TEST(any_member_may_be_inverted_in_place),
        TEST(bits_do_not_depend_on_threads),
        TEST(arguments_are_checked_in_order),
        TEST(an_infinity_reaches_only_what_depends_on_it),
        TEST(a_diagonal_may_have_no_reciprocal),
        TEST(the_numerics_check_sees_only_what_is_referred_to),
    };
    return finish(run_tests(argc, argv, tests, COUNT(tests)));
}
