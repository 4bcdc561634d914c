// Times Tachy's BLAS on the CPU beside OpenBLAS and BLIS. tools/bench-blas gets them, builds this and runs it.
//
// All are loaded alike, called through function pointers, and given the same buffers in turn. The peers are called by
// their Fortran names, which skips the layer that CBLAS adds in BLIS.

#include <tachy.h>

#include <cmath>
#include <complex>
#include <cstring>
#include <vector>

#include "blas_timing.h"

using std::to_string, std::vector;

const char HELP[] = R"(Usage: tools/bench-blas [--filter TEXT]... [--threads N]... [--rounds N] [--other-sizes]
  --filter TEXT  only rows whose name contains TEXT, or starts with what follows a leading ^
  --threads N    the default is 1, then 2
  --rounds N     turns that each library gets on a row, of which the fastest counts; the default is 5
  --other-sizes  a second table, of sizes and increments that lie between and beside the first one's
)";

enum Column { TACHY, OPENBLAS, BLIS, COLUMNS };
enum Group { OTHER, NORM_IN_CACHE, SMALL_BATCH, LARGE_GEMM };

// One way to do a row's work, a given number of times. A column shows the fastest of its ways.
struct Way {
    Column column;
    Repeat repeat;
};

struct Row {
    string name;
    Group group;
    // What one call moves or computes, in bytes or operations.
    double work;
    const char *unit;
    // The reals that it uses in each buffer.
    size_t reals[3];
    vector<Way> ways = {};
    // BLIS gives every product to all its threads, so its users turn them off for tiny ones.
    bool tiny = false;
};

struct Outcome {
    string name;
    Group group;
    double ns, peer_ns;
    double ratio() const { return peer_ns / ns; }
};

const char *const LEVEL1[] = {"asum", "nrm2", "iamax", "iamin", "dot", "axpy", "scal", "copy", "swap", "rot"};
const size_t BUFFER_BYTES = 64 << 20;
vector<Library> libraries; // Tachy, OpenBLAS, then each configuration of BLIS
tachy_handle handle;
void *buffers[3];
vector<string> filters;
int rounds = 5, threads;
vector<Outcome> outcomes;
bool wrong = false, other_sizes = false;

// The same values in (-1, 1) each time.
template <class R> void fill(const Row &row) {
    for (uint32_t buffer = 0; buffer < 3; buffer++) {
        uint32_t state = buffer + 1;
        for (size_t i = 0; i < row.reals[buffer]; i++) {
            state = state * 1664525 + 1013904223;
            static_cast<R *>(buffers[buffer])[i] = R(int32_t(state)) / R(2147483648.0);
        }
    }
}

// What one call leaves in each buffer, thinned to about 100,000 values.
template <class R> vector<double> results(const Row &row, const Way &way, bool indexed) {
    fill<R>(row);
    settle();
    way.repeat(1);
    vector<double> values;
    for (int buffer = 0; buffer < 3; buffer++)
        for (size_t i = 0; i < row.reals[buffer]; i += (row.reals[buffer] / 100000) | 1)
            values.push_back(static_cast<R *>(buffers[buffer])[i]);
    if (indexed) values.back() = *static_cast<int *>(buffers[2]);
    return values;
}

template <class R> void measure(const Row &row, bool indexed = false) {
    auto matches = [&](const string &filter) { return ("^" + row.name).find(filter) != string::npos; };
    if (!filters.empty() && std::none_of(filters.begin(), filters.end(), matches)) return;

    for (size_t peer = BLIS; peer < libraries.size(); peer++)
        libraries[peer].call("bli_thread_set_num_threads", int64_t(row.tiny ? 1 : threads));

    double tolerance = indexed ? 0 : sizeof(R) == 4 ? 1e-3 : 1e-10;
    auto close = [&](double a, double b) { return std::abs(a - b) <= tolerance * (1 + std::abs(a)); };
    vector<double> ours = results<R>(row, row.ways[0], indexed);
    bool differs[COLUMNS] = {true, false, false};
    for (size_t way = 1; way < row.ways.size(); way++) {
        bool same = std::equal(ours.begin(), ours.end(), results<R>(row, row.ways[way], indexed).begin(), close);
        differs[row.ways[way].column] |= !same;
        differs[TACHY] &= !same;
    }

    double ns[COLUMNS] = {INFINITY, INFINITY, INFINITY};
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < row.ways.size(); i++) {
            const Way &way = row.ways[(i + round) % row.ways.size()];
            ns[way.column] = std::min(ns[way.column], turn(way.repeat));
        }
    for (int buffer = 0; buffer < 2; buffer++)
        if (!std::isnormal(*static_cast<R *>(buffers[buffer]))) fail(row.name + ": the data left the normal range");

    outcomes.push_back({row.name, row.group, ns[TACHY], std::min(ns[OPENBLAS], ns[BLIS])});
    bool in_ns = strcmp(row.unit, "ns") == 0;
    printf("| %-24s | %-7s |", row.name.c_str(), row.unit);
    for (int column = 0; column < COLUMNS; column++)
        if (std::isinf(ns[column])) printf("          |");
        else printf(" %7.1f%c |", in_ns ? ns[column] : row.work / ns[column], differs[column] ? '*' : ' ');
    printf(" %5.2f |\n", outcomes.back().ratio());
    fflush(stdout);
    wrong |= differs[TACHY];
}

template <class... A> void add_tachy(Row &row, const string &name, A... arguments) {
    auto function = reinterpret_cast<tachy_status (*)(tachy_handle, A...)>(libraries[TACHY].find(name));
    if (!function) fail("no function tachy_" + name);
    row.ways.push_back({TACHY, [=, on = handle](long calls) {
                            while (calls--)
                                if (function(on, arguments...)) fail(libraries[TACHY].call<char *>("last_error"));
                        }});
}

// Adds each peer that has the function. `use` is given it once for each call.
template <class F, class Use> void add_peers_with(Row &row, const string &name, Use use) {
    for (size_t peer = OPENBLAS; peer < libraries.size(); peer++)
        if (auto function = reinterpret_cast<F *>(libraries[peer].find(name + "_")))
            row.ways.push_back({peer == OPENBLAS ? OPENBLAS : BLIS, [=](long calls) {
                                    while (calls--) use(function);
                                }});
}

// What the function returns goes where Tachy's result does.
template <class R = void, class... A> void add_peers(Row &row, const string &name, A *...arguments) {
    add_peers_with<R(A * ...)>(row, name, [=, result = static_cast<R *>(buffers[2])](auto function) {
        if constexpr (std::is_void_v<R>) function(arguments...), (void)result;
        else *result = function(arguments...);
    });
}

// The rows of one precision: T is the element, and R its parts.
template <class T, class R> struct Rows {
    static constexpr size_t PARTS = sizeof(T) / sizeof(R);
    static constexpr bool COMPLEX = PARTS == 2;
    const string p = COMPLEX ? (sizeof(R) == 4 ? "c" : "z") : (sizeof(R) == 4 ? "s" : "d");
    const string real = sizeof(R) == 4 ? "s" : "d";
    T *const x = static_cast<T *>(buffers[0]), *const y = static_cast<T *>(buffers[1]);
    T *const z = static_cast<T *>(buffers[2]);
    const T one = 1, zero = 0;
    const int unit = 1;

    // Of modulus 1, so that scaling by it for ever keeps the data in range.
    static T turning() {
        if constexpr (COMPLEX) return {R(0.6), R(0.8)};
        else return -1;
    }

    void level1(const string &routine, int n, int inc) {
        auto is = [&](const char *name) { return routine == name; };
        bool indexed = is("iamax") || is("iamin"), norm = is("asum") || is("nrm2");
        string name = indexed ? "i" + p + routine.substr(1) : p + routine;
        if (COMPLEX) name = norm ? real + name : is("dot") ? name + "u" : is("rot") ? p + real + routine : name;
        int passes = is("swap") || is("rot") ? 4 : is("axpy") ? 3 : norm || indexed ? 1 : 2;
        size_t reals = PARTS * n * inc;
        bool cached = reals * sizeof(R) < BUFFER_BYTES;
        Row row{name + "/" + to_string(n) + (inc == 1 ? "" : "s" + to_string(inc)),
                cached && (is("nrm2") || (COMPLEX && is("iamax"))) ? NORM_IN_CACHE : OTHER,
                1.0 * passes * n * sizeof(T),
                n < 100 ? "ns" : "GB/s",
                {reals, norm || indexed || is("scal") ? 1 : reals, is("dot") ? PARTS : 1}};
        T alpha = turning();
        R c = 0.6, s = 0.8;
        if (norm || indexed) add_tachy(row, name, n, x, inc, z);
        if (norm) add_peers<R>(row, name, &n, x, &inc);
        if (indexed) add_peers<int>(row, name, &n, x, &inc);
        if (is("dot")) add_tachy(row, name, n, x, inc, y, inc, z), add_peers<T>(row, name, &n, x, &inc, y, &inc);
        if (is("axpy"))
            add_tachy(row, name, n, &alpha, x, inc, y, inc), add_peers(row, name, &n, &alpha, x, &inc, y, &inc);
        if (is("scal")) add_tachy(row, name, n, &alpha, x, inc), add_peers(row, name, &n, &alpha, x, &inc);
        if (is("copy") || is("swap"))
            add_tachy(row, name, n, x, inc, y, inc), add_peers(row, name, &n, x, &inc, y, &inc);
        if (is("rot"))
            add_tachy(row, name, n, x, inc, y, inc, &c, &s), add_peers(row, name, &n, x, &inc, y, &inc, &c, &s);
        measure<R>(row, indexed);
    }

    static int operation(char letter) { return letter == 'N' ? 111 : letter == 'T' ? 112 : 113; }

    // gemv with the operation N or T, or else ger.
    void level2(char letter, int m, int n) {
        string name = p + (letter ? "gemv" : COMPLEX ? "geru" : "ger");
        size_t longer = PARTS * std::max(m, n);
        Row row{name + (letter ? string(1, letter) : "") + "/" + to_string(m) + "x" + to_string(n),
                OTHER,
                (letter ? 1.0 : 2.0) * m * n * sizeof(T),
                m < 32 ? "ns" : "GB/s",
                {PARTS * m * n, longer, longer}};
        if (letter) {
            add_tachy(row, name, operation(letter), m, n, &one, x, m, y, 1, &zero, z, 1);
            add_peers(row, name, &letter, &m, &n, &one, x, &m, y, &unit, &zero, z, &unit);
        } else {
            add_tachy(row, name, m, n, &one, y, 1, z, 1, x, m);
            add_peers(row, name, &m, &n, &one, y, &unit, z, &unit, x, &m);
        }
        measure<R>(row);
    }

    // Beta is 0, or 1 if the operations end in a plus.
    void gemm(const char *ops, int m, int n, int k) {
        bool cube = m == n && n == k;
        Row row{p + "gemm" + ops + "/" + to_string(m) + (cube ? "" : "x" + to_string(n) + "x" + to_string(k)),
                !COMPLEX && std::min({m, n, k}) >= 128 ? LARGE_GEMM : OTHER,
                2.0 * PARTS * PARTS * m * n * k,
                "GFLOP/s",
                {PARTS * m * k, PARTS * k * n, PARTS * m * n}};
        row.tiny = std::max({m, n, k}) <= 32;
        int lda = ops[0] == 'N' ? m : k, ldb = ops[1] == 'N' ? k : n;
        const T *beta = ops[2] ? &one : &zero;
        add_tachy(row, p + "gemm", operation(ops[0]), operation(ops[1]), m, n, k, &one, x, lda, y, ldb, beta, z, m);
        add_peers(row, p + "gemm", ops, ops + 1, &m, &n, &k, &one, x, &lda, y, &ldb, beta, z, &m);
        measure<R>(row);
    }

    void batch(int n) {
        int count = 10000, stride = n * n;
        size_t reals = size_t(count) * stride;
        tachy_stride wide = stride;
        Row row{p + "batch/" + to_string(n),
                n <= 8 ? SMALL_BATCH : OTHER,
                2.0 * n * reals,
                "GFLOP/s",
                {reals, reals, reals}};
        row.tiny = true;
        add_tachy(row, p + "gemm_strided_batched", operation('N'), operation('N'), n, n, n, &one, x, n, wide, y, n,
                  wide, &zero, z, n, wide, count);
        using P = const void *;
        add_peers_with<void(P, P, P, P, P, P, P, P, P, P, P, P, P)>(row, p + "gemm", [&](auto gemm) {
            for (size_t at = 0; at < reals; at += stride)
                gemm("N", "N", &n, &n, &n, &one, x + at, &n, y + at, &n, &zero, z + at, &n);
        });
        vector<T *> a, b, c;
        for (size_t at = 0; at < reals; at += stride) a.push_back(x + at), b.push_back(y + at), c.push_back(z + at);
        add_peers(row, p + "gemm_batch", "N", "N", &n, &n, &n, &one, a.data(), &n, b.data(), &n, &zero, c.data(), &n,
                  &unit, &count);
        add_peers(row, p + "gemm_batch_strided", "N", "N", &n, &n, &n, &one, x, &n, &stride, y, &n, &stride, &zero, z,
                  &n, &stride, &count);
        measure<R>(row);
    }

    void others() {
        for (auto routine : LEVEL1) {
            for (int n : {150, 5000, 70001}) level1(routine, n, 1);
            for (int inc : {3, 37}) level1(routine, 900, inc);
        }
        for (char letter : {'N', 'T', '\0'})
            for (auto [m, n] : {std::pair{50, 45}, {600, 700}, {9, 3000}, {3000, 9}}) level2(letter, m, n);
        for (int n : {3, 13, 48, 96, 200, 333, 768}) gemm("NN", n, n, n);
        for (auto ops : {"NT", "TN"}) gemm(ops, 20, 24, 28), gemm(ops, 100, 90, 110), gemm(ops, 40, 40, 4000);
        gemm("NN", 1500, 6, 1500);
        if constexpr (!COMPLEX)
            for (int n : {3, 5, 7, 12}) batch(n);
    }

    void all() {
        if (other_sizes) return others();
        for (auto routine : LEVEL1) {
            for (int n : {16, 1021, 16381, 262144, int(BUFFER_BYTES / sizeof(T))}) level1(routine, n, 1);
            level1(routine, 4093, 2);
        }
        for (char letter : {'N', 'T', '\0'})
            for (auto [m, n] : {std::pair{16, 16}, {201, 187}, {2048, 2048}}) level2(letter, m, n);
        for (int n : {8, 32}) gemm("NN", n, n, n);
        gemm("NN", 67, 59, 83);
        for (auto ops : {"NN", "NN+"}) gemm(ops, 128, 128, 128);
        for (auto ops : {"NN", "NT", "TN", "TT"}) gemm(ops, 501, 499, 503);
        if (COMPLEX) gemm("CN", 501, 499, 503);
        gemm("NN", 1024, 1024, 1024);
        if constexpr (!COMPLEX) {
            gemm("NN", 2048, 2048, 2048);
            gemm("NN", 4, 2048, 2048);
            gemm("NN", 2048, 2048, 16);
            for (int n : {4, 6, 8, 16}) batch(n);
        }
    }
};

void summarize(const char *label, double required, double target, bool by_mean, bool (*counts)(const Outcome &)) {
    vector<Ratio> ratios;
    for (const Outcome &outcome : outcomes)
        if (counts(outcome)) ratios.push_back({outcome.name, outcome.ratio()});
    print_summary(label, required, target, by_mean, ratios);
}

void run() {
    tachy_handle_options options = {sizeof options, "cpu", size_t(threads), nullptr, nullptr, nullptr};
    if (libraries[TACHY].call<int>("create_handle_with_options", &options, &handle))
        fail(libraries[TACHY].call<char *>("last_error"));
    libraries[OPENBLAS].call("openblas_set_num_threads", threads);

    printf("\n## %d thread%s\n\n| row | unit | Tachy | OpenBLAS | BLIS | ratio |\n|---|---|--:|--:|--:|--:|\n", threads,
           threads == 1 ? "" : "s");
    outcomes.clear();
    Rows<float, float>().all();
    Rows<double, double>().all();
    Rows<std::complex<float>, float>().all();
    Rows<std::complex<double>, double>().all();

    printf("\n| against the faster peer | rows | geometric mean | worst | required | target "
           "|\n|---|--:|--:|---|---|---|\n");
    using O = const Outcome &;
    summarize("nrm2 and complex iamax, in cache", 2, 4, false, [](O o) { return o.group == NORM_IN_CACHE; });
    summarize("10,000 products of 4x4 to 8x8", 2, 4, false, [](O o) { return o.group == SMALL_BATCH; });
    summarize("sgemm and dgemm from 128³ up", 0.95, 1.03, false, [](O o) { return o.group == LARGE_GEMM; });
    summarize("geometric mean of the table", 1.2, 2, true, [](O) { return true; });
    summarize("worst row (calls under 50 ns may trail by 10 ns)", 0.8, 1, false,
              [](O o) { return o.peer_ns >= 50 || o.ns > o.peer_ns + 10; });
    libraries[TACHY].call("destroy_handle", handle);
}

void load_blis(const string &configuration, const char *path) {
    Library blis(path, "");
    // The numbers of configurations differ between versions.
    for (int id = 0; configuration != "auto"; id++) {
        string name = blis.call<char *>("bli_arch_string", id);
        if (name == "generic") fail("BLIS has no configuration " + configuration);
        setenv("BLIS_ARCH_TYPE", to_string(id).c_str(), 1);
        if (name == configuration) break;
    }
    blis.call("bli_init");
    if (!blis.call<int>("bli_info_get_enable_openmp")) fail("this BLIS has no OpenMP threads");
    if (blis.find("bli_thread_set_thread_impl")) blis.call("bli_thread_set_thread_impl", 1 /* BLIS_OPENMP */);
    printf("- BLIS %s, OpenMP, %s\n", blis.call<char *>("bli_info_get_version_str"),
           blis.call<char *>("bli_arch_string", blis.call<int>("bli_arch_query_id")));
    libraries.push_back(blis);
}

int main(int count, char **arguments) {
    vector<int> thread_counts;
    for (int i = 1; i < count; i++) {
        string option = arguments[i];
        if (option == "--help") return fputs(HELP, stdout), 0;
        if (option == "--other-sizes") other_sizes = true;
        else if (++i == count) fail(HELP);
        else if (option == "--tachy") {
            libraries.emplace_back(arguments[i], "tachy_");
            printf("- Tachy %s\n", libraries.back().call<char *>("version"));
        } else if (option == "--openblas") {
            libraries.emplace_back(arguments[i], "scipy_");
            printf("- %s\n", libraries.back().call<char *>("openblas_get_config"));
        } else if (option == "--blis" && ++i < count) load_blis(arguments[i - 1], arguments[i]);
        else if (option == "--filter") filters.push_back(arguments[i]);
        else if (option == "--threads" && atoi(arguments[i]) > 0) thread_counts.push_back(atoi(arguments[i]));
        else if (option == "--rounds" && atoi(arguments[i]) > 0) rounds = atoi(arguments[i]);
        else fail(HELP);
    }
    if (libraries.size() < COLUMNS) fail(HELP);
    printf(
        "\nEach figure is the best of %d turns; the ratio is Tachy's speed over the faster peer's. A peer shows its\n"
        "fastest configuration and interface. A star marks a result unlike Tachy's, or Tachy's if unlike all.\n"
        "In names, s2 is an increment of 2, and + is a beta of 1.\n",
        rounds);

    // Aligned to cache lines, and apart within a page, so that no load seems to depend on a store to another buffer.
    for (int i = 0; i < 3; i++) buffers[i] = static_cast<char *>(aligned_alloc(4096, BUFFER_BYTES + 4096)) + 1344 * i;
    for (int number : thread_counts.empty() ? vector{1, 2} : thread_counts) threads = number, run();
    if (wrong) fail("Tachy's result is unlike every peer's in the rows where it has a star");
}
