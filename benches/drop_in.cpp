// Times every routine of libtachy_blas beside OpenBLAS, and LAPACK on each. `tools/bench-blas --drop-in` runs it.
//
// Both are called by their Fortran names on the same buffers, in turn. What only the handle API has is called there.

#include <tachy.h>

#include <array>
#include <cmath>
#include <cstring>
#include <sstream>
#include <tuple>
#include <vector>

#include "blas_timing.h"

using std::to_string, std::vector;

const char HELP[] = R"(Usage: tools/bench-blas --drop-in [OPTION]...
  --filter TEXT  only rows whose name contains TEXT, or starts with what follows a leading ^
  --threads N    the default is 1, then 2
  --rounds N     turns that each library gets on a row, of which the fastest counts; the default is 3
  --all-options  every side, triangle and transposition at each size, where the default takes them in turn
  --other-sizes  a second table, whose sizes no kernel was tuned at
)";

// Each letter of a signature is a parameter. S, U, T and D are the side, the triangle, a transposition and the
// diagonal; n is the size, k a band's width, i an increment and l a leading dimension; a and b are alpha and beta, and
// c a real below 1; A, B and C are matrices, x and y vectors, r a few reals, and e a status.
struct Routine {
    int level;
    const char *names, *signature;
    // If the handle API has it alone: what OpenBLAS calls it, and its signature there.
    const char *peer = nullptr, *peer_signature = nullptr;
};

// A name starts with its precisions, and a question mark stands for each of them.
const Routine ROUTINES[] = {
    {1, "sd:?asum c:s?asum z:d?asum sd:?nrm2 c:s?nrm2 z:d?nrm2 sdcz:i?amax", "nxi"},
    {1, "sd:?dot s:d?dot cz:?dotu cz:?dotc sdcz:?copy sdcz:?swap", "nxiyi"},
    {1, "sdcz:?axpy", "naxiyi"},
    {1, "sdcz:?scal c:?sscal z:?dscal", "naxi"},
    {1, "sd:?rot c:?srot z:?drot", "nxiyicc"},
    {1, "sd:?rotm", "nxiyir"},
    {0, "sdcz:?rotg", "rrrr"},
    {0, "sd:?rotmg", "rrrrr"},
    {2, "sdcz:?gemv", "TnnaAlxibyi"},
    {2, "sdcz:?gbmv", "TnnkkaAlxibyi"},
    {2, "sd:?symv cz:?hemv", "UnaAlxibyi"},
    {2, "cz:?symv", "UnaAlxibyi", "?symv", "UnaAlxibyi"},
    {2, "sd:?sbmv cz:?hbmv", "UnkaAlxibyi"},
    {2, "sd:?spmv cz:?hpmv", "UnaAxibyi"},
    {2, "sdcz:?trmv sdcz:?trsv", "UTDnAlyi"},
    {2, "sdcz:?tbmv sdcz:?tbsv", "UTDnkAlyi"},
    {2, "sdcz:?tpmv sdcz:?tpsv", "UTDnAyi"},
    {2, "sd:?ger cz:?geru cz:?gerc", "nnaxiyiAl"},
    {2, "sd:?syr cz:?her", "UnaxiAl"},
    {2, "cz:?syr", "UnaxiAl", "?syr", "UnaxiAl"},
    {2, "sd:?spr cz:?hpr", "UnaxiA"},
    {2, "cz:?spr", "UnaxiA", "?spr", "UnaxiA"},
    {2, "sd:?syr2 cz:?her2", "UnaxiyiAl"},
    {2, "sd:?spr2 cz:?hpr2", "UnaxiyiA"},
    {3, "sdcz:?gemm", "TTnnnaAlBlbCl"},
    {3, "sdcz:?gemmt", "UTTnnaAlBlbCl"},
    {3, "sdcz:?symm cz:?hemm", "SUnnaAlBlbCl"},
    {3, "sdcz:?syrk cz:?herk", "UTnnaAlbCl"},
    {3, "sdcz:?syr2k cz:?her2k", "UTnnaAlBlbCl"},
    {3, "sdcz:?trmm sdcz:?trsm", "SUTDnnaAlCl"},
    {3, "sdcz:?trtri", "UDnAlCl", "?trtri", "UDnAle"},
};
// A small vector has as many elements as a small matrix.
const vector<int> SIZES[] = {{1}, {256, 4099, 1000000}, {16, 257, 2000}, {16, 257, 1000}};
const vector<int> OTHER_SIZES[] = {{1}, {100, 30011, 3000000}, {45, 131, 1237}, {45, 131, 611}};

enum Group { OTHER, LEVEL_3, LAPACK };
struct Outcome {
    string name;
    Group group;
    double ratio;
};

vector<Library> libraries; // libtachy_blas, OpenBLAS, libtachy and LAPACK
tachy_handle handle;
char *buffers[3];
vector<string> filters;
int rounds = 3, beneath;
bool all_options = false, other_sizes = false, wrong = false;
vector<Outcome> outcomes;

// No routine has more parameters, and to pass too many does no harm.
using Arguments = std::array<void *, 14>;
static long call(void *function, const Arguments &arguments) {
    using P = void *;
    return std::apply(reinterpret_cast<long (*)(P, P, P, P, P, P, P, P, P, P, P, P, P, P)>(function), arguments);
}

// LAPACK finds its BLAS here, which passes each call to the library whose turn it is.
#define FORWARD(name)                                                                                                  \
    extern "C" long name(void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j,     \
                         void *k, void *l, void *m) {                                                                  \
        static void *const functions[] = {libraries[0].find(#name), libraries[1].find(#name)};                         \
        return call(functions[beneath], {a, b, c, d, e, f, g, h, i, j, k, l, m});                                      \
    }
#define FORWARD_ALL(p) FORWARD(p##gemm_) FORWARD(p##trsm_) FORWARD(p##syrk_) FORWARD(p##scal_) FORWARD(i##p##amax_)
FORWARD_ALL(s)
FORWARD_ALL(d)

static bool is_wanted(const string &name) {
    auto matches = [&](const string &filter) { return ("^" + name).find(filter) != string::npos; };
    return filters.empty() || std::any_of(filters.begin(), filters.end(), matches);
}

template <class R> void fill(R *reals, size_t count, uint32_t state, R scale) {
    for (size_t i = 0; i < count; i++)
        reals[i] = int32_t(state = state * 1664525 + 1013904223) * (scale / R(2147483648.0));
}

static void report(const string &name, Group group, const double ns[2], bool differs) {
    outcomes.push_back({name, group, ns[1] / ns[0]});
    printf("| %-20s | %12.0f | %12.0f | %5.2f%s |\n", name.c_str(), ns[0], ns[1], ns[1] / ns[0], differs ? "*" : "");
    fflush(stdout);
    wrong |= differs;
}

template <class R>
void measure(const Routine &routine, const string &name, const string &peer, size_t parts, int n, string options) {
    string label = name + options + "/" + to_string(n);
    if (!is_wanted(label)) return;
    bool is_band = strchr(routine.signature, 'k'), is_triangular = strchr(routine.signature, 'D');
    bool is_packed = routine.level == 2 && !strchr(routine.signature, 'l'),
         is_lower = options.find('U') == string::npos;
    int band = std::min(n / 4, 40), leading = is_band ? 2 * band + 1 : n, unit = 1, status;
    size_t matrix = routine.level < 2 ? 0 : parts * leading * n, vector = parts * n;
    // A, then B or x, then C or y.
    size_t counts[] = {matrix, routine.level == 3 ? matrix : vector, routine.level == 3 ? matrix : vector};
    R *data[] = {(R *)buffers[0], (R *)buffers[1], (R *)buffers[2]};
    R alpha[] = {-1, 0}, beta[] = {0, 0}, cosine = std::sqrt(0.5), few[10], given[] = {-1, 0.6, 0.8, -0.8, 0.6};
    if (routine.level == 0) given[0] = 2;
    if (is_triangular) alpha[0] = 1;
    // A triangular matrix is near the identity, so that the data stay in range however often it is applied.
    auto prepare = [&] {
        for (int i = 0; i < 3; i++) fill<R>(data[i], counts[i], i + 1, i == 0 && is_triangular ? 1e-3 / n : 1);
        for (size_t j = 0; j < size_t(n) && is_triangular; j++)
            data[0][parts * (is_band      ? j * leading + (is_lower ? 0 : band)
                             : !is_packed ? j * n + j
                             : is_lower   ? j * n + j - j * (j + 1) / 2
                                          : j * (j + 3) / 2)] = 1;
    };
    auto way = [&](void *function, string signature, bool by_value) -> Repeat {
        if (!function) fail("a library lacks " + name);
        Arguments arguments = {handle};
        size_t next = by_value, option = 0, cell = 0;
        auto integer = [&](int &value) { return by_value ? (void *)intptr_t(value) : &value; };
        for (char letter : signature) {
            if (strchr("SUTD", letter)) {
                static char no[] = "N";
                char *choice = letter == 'D' ? no : &options[option++];
                intptr_t code = letter == 'D' ? 131 : 121 + (*choice == 'L');
                arguments[next++] = by_value ? (void *)code : choice;
                continue;
            }
            void *pointers[] = {integer(n), integer(band), integer(unit), integer(leading), alpha,
                                beta,       &cosine,       data[0],       data[1],          data[2],
                                data[1],    data[2],       few + cell,    &status};
            arguments[next++] = pointers[string("nkilabcABCxyre").find(letter)];
            cell += letter == 'r' ? parts : 0;
        }
        return [=, &few, &given](long calls) {
            while (calls--) {
                if (cell) std::copy(given, given + 5, few);
                call(function, arguments);
            }
        };
    };
    Repeat ways[] = {
        way(routine.peer ? libraries[2].find(name) : libraries[0].find(name + "_"), routine.signature, routine.peer),
        way(libraries[1].find(peer + "_"), routine.peer ? routine.peer_signature : routine.signature, false)};
    // OpenBLAS inverts in place.
    bool inverts = strchr(routine.signature, 'D') && routine.peer, differs = false;
    std::vector<R> results[2];
    for (int side = 0; side < 2 && !inverts; side++) {
        prepare(), ways[side](1);
        for (int i = 0; i < 3; i++)
            for (size_t at = 0; at < counts[i]; at += (counts[i] / 5000) | 1) results[side].push_back(data[i][at]);
    }
    if (inverts) prepare();
    for (size_t i = 0; i < results[0].size(); i++)
        differs |= !(std::abs(results[0][i] - results[1][i]) <=
                     (sizeof(R) == 4 ? 1e-3 : 1e-11) * (1 + std::abs(results[0][i])));
    double ns[] = {INFINITY, INFINITY};
    for (int turns = 0; turns < 2 * rounds; turns++) ns[turns % 2] = std::min(ns[turns % 2], turn(ways[turns % 2]));
    report(label, routine.level == 3 && n >= 256 ? LEVEL_3 : OTHER, ns, differs);
}

static void measure_all(const Routine &routine, const string &pattern, char precision) {
    auto named = [&](string name) { return name.replace(name.find('?'), 1, 1, precision); };
    string name = named(pattern), peer = routine.peer ? named(routine.peer) : name;
    bool is_complex = precision == 'c' || precision == 'z', conjugates = is_complex && name.find("sy") == string::npos;
    vector<string> all = {""};
    for (const char *letter = routine.signature; strchr("SUT", *letter); letter++) {
        vector<string> longer;
        for (char choice : string(*letter == 'S' ? "LR" : *letter == 'U' ? "UL" : conjugates ? "NC" : "NT"))
            for (const string &start : all) longer.push_back(start + choice);
        all = longer;
    }
    static size_t next = 0;
    for (int n : (other_sizes ? OTHER_SIZES : SIZES)[routine.level]) {
        for (const string &options : all_options ? all : vector{all[next++ % all.size()]})
            (precision == 's' || precision == 'c' ? measure<float> : measure<double>)(routine, name, peer,
                                                                                      1 + is_complex, n, options);
    }
}

// `uplo` is empty for LU. The matrix of a Cholesky factorisation has a dominant diagonal.
template <class R> void factorize(const string &name, string uplo) {
    int n = other_sizes ? 1237 : 2000, status = 0;
    string label = name + uplo + "/" + to_string(n);
    if (!is_wanted(label)) return;
    R *a = (R *)buffers[0], last[2];
    double ns[] = {INFINITY, INFINITY};
    for (int turns = 0; turns < 2 * rounds; turns++) {
        fill<R>(a, size_t(n) * n, 1, 1);
        for (int i = 0; i < n && !uplo.empty(); i++) a[i * n + i] = n;
        beneath = turns % 2, settle();
        double start = now_ns();
        if (uplo.empty()) libraries[3].call(name + "_", &n, &n, a, &n, buffers[1], &status);
        else libraries[3].call(name + "_", uplo.c_str(), &n, a, &n, &status, size_t(1));
        ns[beneath] = std::min(ns[beneath], now_ns() - start);
        // Rounding may change a pivot, but not the determinant.
        last[beneath] = status ? NAN : 0;
        for (int i = 0; i < n; i++) last[beneath] += std::log(std::abs(a[i * n + i]));
    }
    report(label, LAPACK, ns, !(std::abs(last[0] - last[1]) < 0.1));
}

static void summarize(const char *label, double required, double target, bool by_mean,
                      bool (*counts)(const Outcome &)) {
    vector<Ratio> ratios;
    for (const Outcome &outcome : outcomes)
        if (counts(outcome)) ratios.push_back({outcome.name, outcome.ratio});
    print_summary(label, required, target, by_mean, ratios);
}

int main(int count, char **arguments) {
    if (count < 6) fail(HELP);
    for (int i = 6; i < count; i++) {
        string option = arguments[i];
        if (option == "--all-options") all_options = true;
        else if (option == "--other-sizes") other_sizes = true;
        else if (option == "--filter" && ++i < count) filters.push_back(arguments[i]);
        else if (option == "--rounds" && ++i < count && atoi(arguments[i]) > 0) rounds = atoi(arguments[i]);
        else fail(HELP);
    }
    int threads = atoi(arguments[5]);
    setenv("TACHY_THREADS", arguments[5], 1), setenv("TACHY_DEVICE", "cpu", 1);
    libraries = {{arguments[1], ""}, {arguments[2], "scipy_"}, {arguments[3], "tachy_"}, {arguments[4], ""}};
    if (libraries[2].call<int>("create_handle", &handle)) fail(libraries[2].call<char *>("last_error"));
    libraries[1].call("openblas_set_num_threads", threads);
    for (int i = 0; i < 3; i++) buffers[i] = static_cast<char *>(aligned_alloc(4096, 64 << 20)) + 1344 * i;

    printf("\n## %d thread%s, beside %s\n\nThe best of %d turns, in ns. A star marks results that differ.\n\n"
           "| row | Tachy | OpenBLAS | ratio |\n|---|--:|--:|--:|\n",
           threads, threads == 1 ? "" : "s", libraries[1].call<char *>("openblas_get_config"), rounds);
    for (const Routine &routine : ROUTINES) {
        std::istringstream names(routine.names);
        for (string name; names >> name;)
            for (char precision : name.substr(0, name.find(':')))
                measure_all(routine, name.substr(name.find(':') + 1), precision);
    }
    for (string uplo : {"", "L", "U"}) {
        factorize<float>(uplo.empty() ? "sgetrf" : "spotrf", uplo);
        factorize<double>(uplo.empty() ? "dgetrf" : "dpotrf", uplo);
    }

    printf("\n| against OpenBLAS | rows | geometric mean | worst | required | target |\n|---|--:|--:|---|---|---|\n");
    using O = const Outcome &;
    summarize("level 3 from 256 up", 0.85, 1.05, false, [](O o) { return o.group == LEVEL_3; });
    summarize("geometric mean of all routines", 1, 1.5, true, [](O o) { return o.group != LAPACK; });
    summarize("worst row", 0.6, 1, false, [](O o) { return o.group != LAPACK; });
    summarize("LU and Cholesky through the reference LAPACK", 0.9, 1.1, false, [](O o) { return o.group == LAPACK; });
    if (wrong) fail("the results differ in the rows that have a star");
}
