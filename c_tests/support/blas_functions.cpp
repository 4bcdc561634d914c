// The header's routines as data.
#include <algorithm>
#include <sstream>
#include <utility>

#include "blas_problem.h"

template <class... A, size_t... I>
static tachy_status spread(tachy_status (*function)(tachy_handle, A...), tachy_handle owner, const int64_t *arguments,
                           std::index_sequence<I...>) {
    return function(owner, (A)arguments[I]...);
}

template <class... A> static auto positions(tachy_status (*)(tachy_handle, A...)) {
    return std::index_sequence_for<A...>();
}

template <auto F> static tachy_status call(tachy_handle owner, const int64_t *arguments) {
    return spread(F, owner, arguments, positions(F));
}

static const struct {
    const char *name, *parameters;
    tachy_status (*call)(tachy_handle, const int64_t *);
} DECLARATIONS[] = {
#define FUNCTION(name, parameters) {#name, parameters, call<name>}
#include "blas_functions.inc"
};

static std::string routine_of(const std::string &name) {
    for (std::string routine : {"asum", "nrm2", "amax", "amin", "dotc", "dot", "axpy", "copy", "scal", "swap", "rotmg",
                                "rotm", "rotg", "rot", "gemv", "gerc", "ger", "gemm", "geam"})
        if (name.find(routine) != std::string::npos) return name[0] == 'i' ? "i" + routine : routine;
    fail(__FILE__, __LINE__, ("no test knows what " + name + " does").c_str());
}

const std::vector<Function> &functions() {
    static std::vector<Function> all;
    if (!all.empty()) return all;
    for (auto &declaration : DECLARATIONS) {
        std::string name = declaration.name + sizeof "tachy", parameter;
        Function function = {name, "", {}, {}, declaration.call};
        std::istringstream list(declaration.parameters);
        getline(list, parameter, ',');
        while (getline(list, parameter, ',')) {
            for (char &letter : parameter) letter = tolower(letter);
            size_t start = parameter.find_last_of(" *") + 1;
            function.parameters.push_back(parameter.substr(start));
            function.c_types.push_back(parameter.substr(0, start));
        }
        function.is_shaped = function.has("uplo") || function.has("kl") || function.has("side");
        function.routine = function.is_shaped ? name.substr(1, name.find('_') - 1) : routine_of(name);
        all.push_back(function);
    }
    return all;
}

const Function &function_named(const char *name) {
    for (const Function &function : functions())
        if (function.name == name) return function;
    fail(__FILE__, __LINE__, name);
}

bool Function::has(const std::string &parameter) const {
    return std::find(parameters.begin(), parameters.end(), parameter) != parameters.end();
}

const char *Function::output() const {
    if (has("c") || has("inva")) return has("c") ? "c" : "inva";
    return has("b") ? "b" : has("beta") ? "y" : has("diag") ? "x" : "a";
}

std::vector<Types> Function::supported_types() const {
    if (!named("_ex")) return {{}};
    if (is("nrm2"))
        return {{F16, F16, F32}, {BF16, BF16, F32}, {F32, F32, F32}, {F64, F64, F64}, {C32, F32, F32}, {C64, F64, F64}};
    std::vector<Types> all = {{F16, F16, F16, F32}, {BF16, BF16, BF16, F32}, {F32, F32, F64, F64}};
    if (is("axpy")) all = {{F16, F16, F16, F32}, {F32, F16, F16, F32}, {BF16, BF16, BF16, F32}, {F32, BF16, BF16, F32}};
    if (is("scal"))
        all = {{F16, F16, F32}, {F32, F16, F32}, {BF16, BF16, F32}, {F32, BF16, F32}, {F32, C32, C32}, {F64, C64, C64}};
    if (is("gemm"))
        all = {{F16, F16, F16, F16, F32},
               {F16, F16, F32, F32, F32},
               {BF16, BF16, BF16, BF16, F32},
               {BF16, BF16, F32, F32, F32},
               {I8, I8, I32, I32, I32}};
    for (tachy_datatype type : {F16, F32, F64, C32, C64}) all.push_back(Types(all[0].size(), type));
    return all;
}
