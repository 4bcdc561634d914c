// What each routine should do, as plain loops in double precision.
#include <cmath>

#include "blas_problem.h"

static double magnitude(Value value) { return std::abs(value.real()) + std::abs(value.imag()); }

static Value operated(const Array &matrix, char operation, int member, int row, int column) {
    if (operation == 'N') return matrix.get(member, row, column);
    return operation == 'T' ? matrix.get(member, column, row) : conj(matrix.get(member, column, row));
}

// What a factor of zero multiplies is not read.
static Value times(Value factor, Value value) { return factor == 0.0 ? 0 : factor * value; }

static Value fold(const Function &function, const Array &x, int member) {
    if (x.increment <= 0 || x.rows == 0) return 0;
    double sum = 0, squares = 0;
    int largest = 0, smallest = 0;
    for (int i = 0; i < x.rows; i++) {
        double size = magnitude(x.get(member, i));
        sum += size;
        squares += (x.get(member, i) * conj(x.get(member, i))).real();
        if (size > magnitude(x.get(member, largest))) largest = i;
        if (size < magnitude(x.get(member, smallest))) smallest = i;
    }
    if (function.named("ama") || function.named("ami")) return 1 + (function.is("iamax") ? largest : smallest);
    return function.is("asum") ? sum : std::sqrt(squares);
}

static void rotg(Problem &problem, int member) {
    Array &first = problem.array("a"), &second = problem.array("b");
    Value a = first.get(member), b = second.get(member), c, s, r;
    double length = std::hypot(abs(a), abs(b));
    if (is_complex(first.type)) {
        r = a == 0.0 ? b : a / abs(a) * length;
        c = a == 0.0 ? 0 : abs(a) / length;
        s = a == 0.0 ? 1 : a / abs(a) * conj(b) / length;
    } else {
        r = std::copysign(length, (abs(a) > abs(b) ? a : b).real());
        c = length == 0 ? 1 : a / r;
        s = length == 0 ? 0 : b / r;
        second.put(abs(a) > abs(b) || length == 0 ? s : c == 0.0 ? 1 : 1.0 / c, member);
    }
    first.put(r, member), problem.array("c").put(c, member), problem.array("s").put(s, member);
}

// For positive weights that need no rescaling.
static void rotmg(Problem &problem, int member) {
    auto get = [&](const char *name) { return problem.array(name).get(member).real(); };
    auto put = [&](const char *name, double value, int row = 0) { problem.array(name).put(value, member, row); };
    double d1 = get("d1"), d2 = get("d2"), x = get("x1"), y = get("y1"), first = d1 * x * x, second = d2 * y * y;
    if (y == 0) return put("param", -2);
    double u = (first + second) / std::max(first, second);
    if (first > second) {
        put("param", 0), put("param", -y / x, 2), put("param", d2 * y / (d1 * x), 3);
        put("d1", d1 / u), put("d2", d2 / u), put("x1", x * u);
    } else {
        put("param", 1), put("param", d1 * x / (d2 * y), 1), put("param", x / y, 4);
        put("d1", d2 / u), put("d2", d1 / u), put("x1", y * u);
    }
}

// swap, rot and rotm, each as a matrix that pairs of elements are multiplied by.
static void transform(Problem &problem, int member) {
    Value h11 = 0, h21 = 1, h12 = 1, h22 = 0;
    if (problem.function.is("rot")) {
        h11 = h22 = problem.array("c").get(0);
        h12 = problem.array("s").get(0), h21 = -conj(h12);
    } else if (problem.function.is("rotm")) {
        auto param = [&](int row) { return problem.array("param").get(member, row).real(); };
        if (param(0) == -2) return;
        h11 = param(0) == 0 ? 1 : param(1), h21 = param(0) == 1 ? -1 : param(2);
        h12 = param(0) == 1 ? 1 : param(3), h22 = param(0) == 0 ? 1 : param(4);
    }
    Array &x = problem.array("x"), &y = problem.array("y");
    for (int i = 0; i < x.rows; i++) {
        Value a = x.get(member, i), b = y.get(member, i);
        x.put(h11 * a + h12 * b, member, i), y.put(h21 * a + h22 * b, member, i);
    }
}

static void solve_member(Problem &problem, int member) {
    const Function &f = problem.function;
    auto find = [&](const char *name) { return f.has(name) ? &problem.array(name) : nullptr; };
    Array *x = find("x"), *y = find("y"), *a = find("a"), *b = find("b"), *c = find("c"), *result = find("result");
    Value alpha = f.has("alpha") ? find("alpha")->get(0) : 0, beta = f.has("beta") ? find("beta")->get(0) : 0;
    int m = problem.scenario.m, n = problem.scenario.n, k = problem.scenario.k;
    const char *operations = problem.scenario.operations;

    if (f.named("dot")) {
        Value sum = 0;
        bool conjugate = f.is("dotc");
        for (int i = 0; i < n; i++)
            sum += (conjugate ? conj(x->get(member, i)) : x->get(member, i)) * y->get(member, i);
        result->put(sum, 0, member);
    } else if (result) {
        result->put(fold(f, *x, member), 0, member);
    } else if (f.is("axpy")) {
        for (int i = 0; i < n; i++) y->put(times(alpha, x->get(member, i)) + y->get(member, i), member, i);
    } else if (f.is("copy")) {
        for (int i = 0; i < n; i++) y->put(x->get(member, i), member, i);
    } else if (f.is("scal")) {
        for (int i = 0; i < n && x->increment > 0; i++) x->put(alpha * x->get(member, i), member, i);
    } else if (f.is("rotg")) {
        rotg(problem, member);
    } else if (f.is("rotmg")) {
        rotmg(problem, member);
    } else if (f.is("swap") || f.named("rot")) {
        transform(problem, member);
    } else if (f.is("gemv")) {
        for (int i = 0; i < y->rows && x->rows > 0; i++) {
            Value sum = 0;
            for (int j = 0; j < x->rows; j++) sum += operated(*a, operations[0], member, i, j) * x->get(member, j);
            y->put(times(alpha, sum) + times(beta, y->get(member, i)), member, i);
        }
    } else if (f.named("ger")) {
        for (int j = 0; j < n; j++) {
            Value right = f.is("gerc") ? conj(y->get(member, j)) : y->get(member, j);
            for (int i = 0; i < m; i++)
                a->put(times(alpha, x->get(member, i) * right) + a->get(member, i, j), member, i, j);
        }
    } else if (f.is("geam")) {
        for (int j = 0; j < n; j++)
            for (int i = 0; i < m; i++) {
                Value left = times(alpha, operated(*a, operations[0], member, i, j));
                c->put(left + times(beta, operated(*b, operations[1], member, i, j)), member, i, j);
            }
    } else {
        Array *out = f.has("d") ? find("d") : c;
        for (int j = 0; j < n; j++)
            for (int i = 0; i < m; i++) {
                Value sum = 0;
                for (int l = 0; l < k; l++)
                    sum += operated(*a, operations[0], member, i, l) * operated(*b, operations[1], member, l, j);
                out->put(times(alpha, sum) + times(beta, c->get(member, i, j)), member, i, j);
            }
    }
}

void Problem::solve() {
    for (int member = 0; member < scenario.batch; member++)
        function.is_shaped ? solve_shaped(member) : solve_member(*this, member);
}
