// Makes the arguments of a call, and compares memory with what it should hold.
#include "blas_problem.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

using std::string, std::to_string;

bool is_complex(tachy_datatype type) { return type == C32 || type == C64; }

static size_t part_size(tachy_datatype type) {
    return type == I8 ? 1 : type == F16 || type == BF16 ? 2 : type == F64 || type == C64 ? 8 : 4;
}

static size_t size_of(tachy_datatype type) { return part_size(type) << is_complex(type); }

static int fraction_bits(tachy_datatype type) {
    return type == F16 ? 10 : type == BF16 ? 7 : part_size(type) == 4 ? 23 : 52;
}

// The bits of infinity.
static uint64_t exponent_mask(tachy_datatype type) {
    return (~0ull >> (65 - 8 * part_size(type))) >> fraction_bits(type) << fraction_bits(type);
}

template <class To, class From> static To bits_as(From from) {
    To to = 0;
    memcpy(&to, &from, std::min(sizeof to, sizeof from));
    return to;
}

static uint64_t encode_part(tachy_datatype type, double value) {
    if (type == I8 || type == I32) return std::isnan(value) ? 77 : int64_t(value);
    if (part_size(type) != 2) return part_size(type) == 4 ? bits_as<uint64_t>(float(value)) : bits_as<uint64_t>(value);
    if (std::isnan(value)) return 0x7fff;
    int bits = fraction_bits(type), lowest = type == F16 ? -14 : -126, exponent = std::max(std::ilogb(value), lowest);
    double code = ((exponent - lowest) << bits) + std::nearbyint(std::ldexp(std::abs(value), bits - exponent));
    return std::min(uint64_t(code), exponent_mask(type)) | (value < 0) << 15;
}

static double decode_part(tachy_datatype type, uint64_t code) {
    if (type == I8 || type == I32) return type == I8 ? int8_t(code) : int32_t(code);
    if (type != F16) return part_size(type) == 8 ? bits_as<double>(code) : bits_as<float>(code << 16 * (type == BF16));
    int exponent = code >> 10 & 31, fraction = code & 1023;
    double size = exponent ? std::ldexp(1024 + fraction, exponent - 25) : std::ldexp(fraction, -24);
    return (exponent < 31 ? size : fraction ? NAN : INFINITY) * (code >> 15 ? -1 : 1);
}

static void store(uint64_t code, unsigned char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) bytes[i] = code >> 8 * i;
}

static void encode(tachy_datatype type, Value value, unsigned char *bytes) {
    for (int part = 0; part <= is_complex(type); part++)
        store(encode_part(type, part ? value.imag() : value.real()), bytes + part * part_size(type), part_size(type));
}

static Value decode(tachy_datatype type, const unsigned char *bytes) {
    uint64_t codes[2] = {};
    for (int part = 0; part <= is_complex(type); part++)
        memcpy(&codes[part], bytes + part * part_size(type), part_size(type));
    return {decode_part(type, codes[0]), decode_part(type, codes[1])};
}

static tachy_handle other, keeper;
static int skips;

tachy_handle other_handle() {
    if (!other && try_handle(on_cpu() ? "vulkan" : "cpu", 1, &other)) {
        printf("skipped: memory on a second device: %s\n", tachy_last_error());
        other = new_handle("cpu", 1);
    }
    return other;
}

void keep_device_open() {
    if (!keeper) keeper = new_handle(device, 1);
}

bool lacks_f64(tachy_status status) {
    bool lacks = status == tachy_status_not_implemented && !on_cpu() && strstr(tachy_last_error(), "f64");
    skips += lacks;
    return lacks;
}

int finish(int exit_status) {
    if (other) OK(tachy_destroy_handle(other));
    if (keeper) OK(tachy_destroy_handle(keeper));
    if (skips) printf("skipped: %d calls in f64, which the device lacks\n", skips);
    return exit_status;
}

bool Array::has(int row, int column) const {
    if (pattern.fill == 'u' && row == column) return false;
    return !pattern.fill || (row - column <= pattern.below && column - row <= pattern.above);
}

long Array::index(int member, int row, int column) const {
    if (pattern.is_band) row += pattern.above - column;
    if (pattern.is_packed)
        row += pattern.above ? column * (column + 1) / 2 : column * (2 * pattern.rows - column - 1) / 2;
    return members[member].second + long(increment < 0 ? row - (rows - 1) : row) * increment + long(column) * leading;
}

Value Array::get(int member, int row, int column) const {
    return blocks[members[member].first].values[index(member, row, column)];
}

void Array::put(Value value, int member, int row, int column) {
    auto round = [&](double part) { return decode_part(type, encode_part(type, part)); };
    Block &block = blocks[members[member].first];
    block.values[index(member, row, column)] = {round(value.real()), is_complex(type) ? round(value.imag()) : 0};
    block.uses[index(member, row, column)] = Block::WRITTEN;
}

static tachy_datatype type_in(const string &c_type) {
    const std::pair<const char *, tachy_datatype> names[] = {
        {"float_complex", C32}, {"double_complex", C64}, {"bfloat16", BF16}, {"half", F16},
        {"float", F32},         {"double", F64},         {"tachy_int", I32}};
    for (auto [name, type] : names)
        if (c_type.find(name) != string::npos) return type;
    return tachy_datatype_invalid;
}

static bool is_scalar(const Function &function, const string &name) {
    return name == "alpha" || name == "beta" || (function.is("rot") && (name == "c" || name == "s"));
}

// The input that an output may be.
static const char *input_behind(const Function &function, const string &name) {
    if (name == "c") return function.is("trmm") ? "b" : function.is("geam") || function.is("dgmm") ? "a" : nullptr;
    return name == "d" ? "c" : name == "inva" ? "a" : nullptr;
}

Problem::Problem(const Function &function, const Types &types, const Scenario &wanted, tachy_handle owner)
    : function(function), scenario(wanted), arguments(function.parameters.size()), owner(owner) {
    if (!function.has("batch_count")) scenario.batch = 1;
    if (function.named("strided") && scenario.spacing >= SCATTERED) scenario.spacing = EVEN;
    if (function.is("geam") && scenario.operations[0] != 'N') scenario.in_place = false;
    // Level 2 refuses an increment of zero.
    if (function.has("m") || function.is_shaped) scenario.incx += !scenario.incx, scenario.incy += !scenario.incy;
    // A triangle's symmetry decides which transposition it takes.
    if (function.has("uplo") && function.has("c") && !function.has("diag") && !function.has("transb") &&
        scenario.operations[0] != 'N')
        scenario.operations = function.routine[0] == 'h' ? "CN" : "TN";
    auto code = [](char letter) { return letter == 'N' ? 111 : letter == 'T' ? 112 : 113; };
    const std::pair<const char *, int> numbers[] = {{"m", scenario.m},
                                                    {"n", scenario.n},
                                                    {"k", scenario.k},
                                                    {"kl", scenario.kl},
                                                    {"ku", scenario.ku},
                                                    {"side", scenario.shape[0] == 'L' ? 141 : 142},
                                                    {"uplo", scenario.shape[1] == 'U' ? 121 : 122},
                                                    {"diag", scenario.shape[2] == 'N' ? 131 : 132},
                                                    {"transa", code(scenario.operations[0])},
                                                    {"transb", code(scenario.operations[1])},
                                                    {"batch_count", scenario.batch}};
    for (auto [name, value] : numbers)
        if (function.has(name)) argument(name) = value;
    for (size_t i = 0, next = 0; i < arguments.size(); i++)
        if (function.parameters[i].find("_type") != string::npos) arguments[i] = types.at(next++);

    arrays.reserve(arguments.size());
    for (size_t i = 0; i < arguments.size(); i++) {
        const string &name = function.parameters[i], &c_type = function.c_types[i];
        if (c_type.find('*') == string::npos) continue;
        if (const char *input = input_behind(function, name); input && scenario.in_place) {
            for (string prefix : {"", "ld", "stride_"})
                if (function.has(prefix + name)) argument(prefix + name) = argument(prefix + input);
            continue;
        }
        Array &array = arrays.emplace_back();
        array.name = name, array.type = type_in(c_type);
        if (array.type == tachy_datatype_invalid)
            array.type = tachy_datatype(argument(function.has(name + "_type") ? name + "_type" : "compute_type"));
        function.is_shaped ? shape_in_part(array) : shape(array);
        lay_out(array,
                scenario.shared && !scenario.in_place && c_type.find(" const") == 0 && (name == "x" || name == "a"));
        fill(array);
        bind(array);
    }
}

Problem::~Problem() {
    for (auto [where, memory] : allocations)
        if (where == 'h') free(memory);
        else OK(tachy_free(handle, memory));
}

int64_t &Problem::argument(const string &name) {
    auto &names = function.parameters;
    return arguments.at(std::find(names.begin(), names.end(), name) - names.begin());
}

Array &Problem::array(const string &name) {
    for (Array &array : arrays)
        if (array.name == name) return array;
    CHECK(input_behind(function, name));
    return array(input_behind(function, name));
}

void Problem::shape(Array &array) {
    const string &name = array.name;
    int m = scenario.m, n = scenario.n, k = scenario.k;
    bool first_turned = scenario.operations[0] != 'N', second_turned = scenario.operations[1] != 'N';
    if (function.has("inc" + name)) {
        bool has_m = function.is("gemv") ? (name == "x") == first_turned : function.named("ger") && name == "x";
        array.rows = has_m ? m : n;
        array.increment = name == "x" ? scenario.incx : scenario.incy;
    } else if (function.has("ld" + name)) {
        array.rows = function.is("gemm") && name == "b" ? k : m;
        array.columns = function.is("gemm") && name == "a" ? k : n;
        if (function.has("transb") && (name == "a" ? first_turned : name == "b" && second_turned))
            std::swap(array.rows, array.columns);
        array.leading = std::max(array.rows, 1) + scenario.padding * (1 + arrays.size() % 2);
    } else {
        array.rows = name == "param" ? 5 : name == "result" ? scenario.batch : 1;
    }
}

void Problem::shape_in_part(Array &array) {
    const string &name = array.name, &routine = function.routine;
    int n = scenario.n, m = function.has("m") ? scenario.m : n, k = scenario.k;
    int order = function.has("side") && scenario.shape[0] == 'L' ? m : n;
    bool turned = scenario.operations[name == "b" && function.has("transb")] != 'N';
    bool has_rank_k = function.has("k") && function.has("c"), is_lower = scenario.shape[1] == 'L';
    if (is_scalar(function, name)) return;
    if (function.has("inc" + name)) {
        array.rows = function.is("gbmv") && (name == "x") == turned ? m : order;
        array.increment = name == "x" ? scenario.incx : scenario.incy;
        return;
    }
    array.rows = m, array.columns = n;
    Pattern &pattern = array.pattern;
    if (function.is("gbmv")) {
        pattern = {'z', true, false, m, n, scenario.kl, scenario.ku};
    } else if (name == (has_rank_k ? "c" : "a") && !function.is("dgmm")) {
        bool is_band = routine[1] == 'b';
        char fill = routine[0] == 'h' ? 'h' : routine[0] != 't' ? 's' : scenario.shape[2] == 'U' ? 'u' : 'z';
        int reach = is_band ? k : order;
        pattern = {fill, is_band, routine[1] == 'p', order, order, is_lower ? reach : 0, is_lower ? 0 : reach};
        array.rows = array.columns = order;
    } else if (has_rank_k) {
        (turned != (name == "b" && function.has("transb")) ? array.rows : array.columns) = k;
    }
    if (pattern.is_band) array.rows = pattern.below + pattern.above + 1;
    if (pattern.is_packed) array.rows = n * (n + 1) / 2, array.columns = 1;
    else array.leading = std::max(array.rows, 1) + scenario.padding * (1 + arrays.size() % 2);
}

void Problem::lay_out(Array &array, bool shared) {
    bool whole = is_scalar(function, array.name) || array.name == "result";
    int count = whole ? 1 : scenario.batch;
    // Members can lie between each other's elements or columns.
    long between = scenario.spacing != INTERLEAVED ? 0
                   : array.leading                 ? array.leading
                                                   : function.has("inc" + array.name);
    if (between && array.leading) array.leading *= count;
    else if (between) array.increment *= count;
    long span = std::max(array.rows - 1, 0) * std::abs(array.increment) + 1;
    span += long(std::max(array.columns - 1, 0)) * array.leading;
    long stride = shared ? 0 : between && array.increment ? between : span + scenario.padding;

    array.blocks.resize(scenario.spacing == SEPARATE ? count : 1);
    for (int member = 0; member < count; member++) {
        long slot = scenario.spacing == BACKWARDS ? count - 1 - member : member;
        if (scenario.spacing == SCATTERED) slot = member % 2 ? member - 1 : member + 3;
        int block = scenario.spacing == SEPARATE ? member : 0;
        array.members.push_back({block, scenario.offset + (scenario.spacing == SEPARATE ? 0 : slot * stride)});
        size_t end = array.members.back().second + span + scenario.padding;
        array.blocks[block].values.resize(std::max(end, array.blocks[block].values.size()));
        array.blocks[block].uses.resize(array.blocks[block].values.size(), Block::GAP);
    }
}

bool Problem::is_unread(const string &name) const {
    if (function.is_shaped && name == function.output() && !function.solves())
        return function.has("beta") ? scenario.beta == 0.0 : input_behind(function, name) != nullptr;
    if (function.is_shaped) return function.has("alpha") && scenario.alpha == 0.0;
    bool under_beta = function.has("beta") && name == (function.is("gemv") ? "y" : function.is("geam") ? "b" : "c");
    bool under_alpha = function.has("alpha") && !under_beta && !function.is("scal") &&
                       name != (function.is("axpy")     ? "y"
                                : function.named("ger") ? "a"
                                                        : "");
    bool output = name == "result" || input_behind(function, name) || (function.is("copy") && name == "y") ||
                  (function.is("rotg") && name >= "c") || (function.is("rotmg") && name == "param");
    return output || (under_beta && scenario.beta == 0.0) || (under_alpha && scenario.alpha == 0.0);
}

// What must not be read is NaN.
void Problem::fill(Array &array) {
    const string &name = array.name;
    if (is_scalar(function, name)) return array.put(name == "alpha" || name == "s" ? scenario.alpha : scenario.beta, 0);
    bool unread = is_unread(name), param = name == "param", weight = name == "d1" || name == "d2";
    int largest = function.name[0] == 'i' ? scenario.n : 4;
    auto draw = [&](int limit) { return int((seed = seed * 1664525 + 1013904223) >> 8) % (2 * limit + 1) - limit; };
    auto part = [&]() -> double {
        if (array.type == I8 || array.type == I32) return int8_t(draw(1 << 20));
        if (scenario.rough) return draw(1 << 22) / 4194301.0;
        double whole = draw(largest);
        // Enough digits to show arithmetic in f32.
        return part_size(array.type) == 8 ? whole + draw(3) / 8192.0 : whole;
    };
    auto next = [&](int member, int row) -> Value {
        if (unread) return {NAN, NAN};
        if (!param) return {weight ? std::abs(part()) + 1 : part(), is_complex(array.type) ? part() : 0};
        int flag = (member + scenario.n) % 4 - 2;
        bool implied = flag == -2 || (flag == 0 && row % 3 == 1) || (flag == 1 && row % 3 != 1);
        return row == 0 ? flag : implied ? NAN : draw(3);
    };
    const Pattern &pattern = array.pattern;
    bool is_inverted = name == "a" && (function.solves() || function.is("trtri")) && !unread;
    auto element = [&](int member, int row, int column) -> Value {
        if (row == column && pattern.fill == 'h') return {next(member, row).real(), NAN};
        if (!is_inverted) return next(member, row);
        if (scenario.rough) return next(member, row) / double(pattern.rows) + double(row == column);
        // Dividing by these rounds nothing. Nor does inverting, if the cube of the other elements' matrix is zero.
        const Value diagonals[] = {1, -2, 0.5, {0, 2}, {0, -1}};
        if (row == column) return diagonals[(row + member) % (is_complex(array.type) ? 5 : 3)];
        return function.is("trtri") && row % 3 <= column % 3 ? 0 : next(member, row);
    };
    for (size_t member = 0; member < array.members.size(); member++)
        for (int column = 0; column < (pattern.fill ? pattern.columns : array.columns); column++)
            for (int row = 0; row < (pattern.fill ? pattern.rows : array.rows); row++)
                if (array.has(row, column)) array.put(element(member, row, column), member, row, column);
    if (function.solves() && name == function.output() && !scenario.rough)
        for (size_t member = 0; member < array.members.size(); member++) make_solvable(array, member);
}

void *Problem::place(char where, const void *bytes, size_t size) {
    void *memory =
        where == 'h' ? memcpy(malloc(size), bytes, size) : upload(where == 'd' ? owner : other_handle(), bytes, size);
    allocations.push_back({where, memory});
    return memory;
}

void Problem::bind(Array &array) {
    const string &name = array.name;
    size_t size = size_of(array.type), turn = arrays.size() + 1;
    bool whole = is_scalar(function, name) || name == "result";
    // Gaps are signalling NaNs, which any arithmetic changes.
    uint64_t gap = array.type == I8 ? 0x55 : exponent_mask(array.type) | 1;
    for (Block &block : array.blocks) {
        if (name == scenario.cut_short) block.uses.pop_back();
        block.before.resize(block.uses.size() * size);
        for (size_t at = 0; at < block.before.size(); at += part_size(array.type))
            store(gap, &block.before[at], part_size(array.type));
        for (size_t i = 0; i < block.uses.size(); i++)
            if (block.uses[i] != Block::GAP) encode(array.type, block.values[i], &block.before[i * size]);
        std::replace(block.uses.begin(), block.uses.end(), Block::WRITTEN, Block::GIVEN);
        block.place = whole ? scenario.scalars : scenario.arrays[turn++ % strlen(scenario.arrays)];
        block.memory = place(block.place, block.before.data(), block.before.size());
    }
    std::vector<int64_t> starts;
    for (auto [block, first] : array.members) starts.push_back(int64_t(array.blocks[block].memory) + first * size);
    bool listed = !whole && function.has("batch_count") && !function.named("strided");
    argument(name) = listed ? int64_t(place(scenario.lists, starts.data(), 8 * starts.size())) : starts[0];
    if (function.has("inc" + name)) argument("inc" + name) = array.increment;
    if (function.has("ld" + name)) argument("ld" + name) = array.leading;
    if (function.has("stride_" + name))
        argument("stride_" + name) = starts.size() > 1 ? (starts[1] - starts[0]) / int64_t(size) : 0;
}

static Bytes download(const Block &block) {
    Bytes bytes(block.before.size());
    OK(tachy_memcpy(handle, bytes.data(), block.memory, bytes.size()));
    return bytes;
}

void Problem::require(bool condition, const string &what) {
    if (condition) return;
    fprintf(stderr, "tachy_%s with arrays %s, scalars %c, lists %c, spacing %d, alpha %g, beta %g:\n",
            function.name.c_str(), scenario.arrays, scenario.scalars, scenario.lists, scenario.spacing,
            scenario.alpha.real(), scenario.beta.real());
    for (size_t i = 0; i < arguments.size(); i++)
        fprintf(stderr, std::abs(arguments[i]) < 1 << 30 ? " %s %lld" : " %s %#llx", function.parameters[i].c_str(),
                static_cast<long long>(arguments[i]));
    fprintf(stderr, "\nthe last error is \"%s\"\n", tachy_last_error());
    fail(__FILE__, __LINE__, what.c_str());
}

void Problem::expect(tachy_status status, const string &cause) {
    tachy_status got = call();
    require(got == status && strcasestr(tachy_last_error(), cause.c_str()),
            string(tachy_status_to_string(got)) + " is not " + tachy_status_to_string(status) + " " + cause);
}

bool Problem::run() {
    tachy_status status = call();
    if (lacks_f64(status)) return false;
    require(status == tachy_status_success, tachy_status_to_string(status));
    return true;
}

void Problem::check() {
    // Only roots and quotients are rounded.
    bool inexact = function.is("nrm2") || function.is("rotg") || function.is("rotmg");
    for (Array &array : arrays) {
        size_t size = size_of(array.type);
        double tolerance = inexact ? std::ldexp(size == 2 ? 1 : 4, -fraction_bits(array.type)) : 0;
        for (Block &block : array.blocks) {
            Bytes after = download(block);
            for (size_t i = 0; i < block.uses.size(); i++) {
                bool written = block.uses[i] == Block::WRITTEN;
                if (!written && memcmp(&after[i * size], &block.before[i * size], size) == 0) continue;
                Value got = decode(array.type, &after[i * size]), wanted = block.values[i];
                if (written && (got == wanted || abs(got - wanted) <= tolerance * abs(wanted))) continue;
                auto show = [](Value value) { return to_string(value.real()) + " + " + to_string(value.imag()) + "i"; };
                require(false, array.name + "[" + to_string(i) + "] is " + show(got) + ", not " +
                                   (written ? show(wanted) : "what it was"));
            }
        }
    }
}

Bytes Problem::contents() {
    Bytes all;
    for (Array &array : arrays)
        for (Block &block : array.blocks) {
            Bytes bytes = download(block);
            size_t size = size_of(array.type);
            for (size_t i = 0; i < block.uses.size(); i++)
                if (block.uses[i] != Block::GAP) all.insert(all.end(), &bytes[i * size], &bytes[i * size] + size);
        }
    return all;
}
