// What the routines with a symmetric, triangular, banded, packed or diagonal matrix should do, on dense copies.
#include <algorithm>

#include "blas_problem.h"

namespace {

struct Dense {
    int rows, columns;
    std::vector<Value> values = std::vector<Value>(size_t(rows) * columns);

    Value &operator()(int row, int column) { return values[row + size_t(column) * rows]; }

    Dense operated(char operation) {
        if (operation == 'N') return *this;
        Dense turned{columns, rows};
        for (int j = 0; j < columns; j++)
            for (int i = 0; i < rows; i++) turned(j, i) = operation == 'C' ? conj((*this)(i, j)) : (*this)(i, j);
        return turned;
    }
};

// Zeros are passed over, so that a band costs no more than its elements.
Dense operator*(Dense a, Dense b) {
    Dense product{a.rows, b.columns};
    for (int l = 0; l < a.columns; l++) {
        int first = 0, end = a.rows;
        while (first < end && a(first, l) == 0.0) first++;
        while (first < end && a(end - 1, l) == 0.0) end--;
        for (int j = 0; j < b.columns; j++)
            for (int i = first; i < end; i++) product(i, j) += a(i, l) * b(l, j);
    }
    return product;
}

Dense whole(const Array &array, int member) {
    const Pattern &pattern = array.pattern;
    Dense dense{pattern.fill ? pattern.rows : array.rows, pattern.fill ? pattern.columns : array.columns};
    for (int j = 0; j < dense.columns; j++)
        for (int i = 0; i < dense.rows; i++) {
            if (array.has(i, j)) dense(i, j) = array.get(member, i, j);
            else if (i == j) dense(i, j) = 1;
            else if (pattern.fill == 's' && array.has(j, i)) dense(i, j) = array.get(member, j, i);
            else if (pattern.fill == 'h' && array.has(j, i)) dense(i, j) = conj(array.get(member, j, i));
            if (pattern.fill == 'h' && i == j) dense(i, j).imag(0);
        }
    return dense;
}

Dense solved(Dense a, bool is_lower, Dense x) {
    for (int j = 0; j < x.columns; j++)
        for (int step = 0; step < x.rows; step++) {
            int l = is_lower ? step : x.rows - 1 - step;
            x(l, j) /= a(l, l);
            for (int i = is_lower ? l + 1 : 0; i < (is_lower ? x.rows : l); i++) x(i, j) -= a(i, l) * x(l, j);
        }
    return x;
}

// `alpha values + beta out`, where the output has elements. What a factor of zero multiplies is not read.
void update(Array &out, int member, Value alpha, Dense values, Value beta) {
    for (int j = 0; j < values.columns; j++)
        for (int i = 0; i < values.rows; i++) {
            if (!out.has(i, j)) continue;
            bool is_real = out.pattern.fill == 'h' && i == j;
            Value old = beta == 0.0 ? 0 : is_real ? out.get(member, i, j).real() : out.get(member, i, j);
            Value value = (alpha == 0.0 ? 0 : alpha * values(i, j)) + beta * old;
            out.put(is_real ? value.real() : value, member, i, j);
        }
}

} // namespace

void Problem::make_solvable(Array &right, int member) {
    Dense a = whole(array("a"), member).operated(scenario.operations[0]), x = whole(right, member);
    update(right, member, 1, function.has("side") && scenario.shape[0] == 'R' ? x * a : a * x, 0);
}

void Problem::solve_shaped(int member) {
    const Function &f = function;
    auto get = [&](const char *name) { return whole(array(name), member); };
    char operation = f.has("transa") ? scenario.operations[0] : 'N';
    bool is_right = f.has("side") && scenario.shape[0] == 'R',
         is_lower = (scenario.shape[1] == 'L') == (operation == 'N');
    Array &out = array(f.output());
    Value alpha = f.has("alpha") ? array("alpha").get(0) : 1,
          beta = f.has("beta") ? array("beta").get(0) : out.pattern.fill != 0;
    if (f.has("k") && f.has("c") && scenario.k == 0) alpha = 0;
    if ((alpha == 0.0 && beta == 1.0) || (f.has("m") && scenario.m == 0) || scenario.n == 0) return;

    if (f.is("trtri")) {
        Dense identity{scenario.n, scenario.n};
        for (int i = 0; i < scenario.n; i++) identity(i, i) = 1;
        Dense inverse = solved(get("a"), is_lower, identity);
        // In place too, it writes the whole square.
        for (int j = 0; j < scenario.n; j++)
            for (int i = 0; i < scenario.n; i++) out.put(inverse(i, j), member, i, j);
        return;
    }
    if (out.pattern.fill) {
        char mirror = out.pattern.fill == 'h' ? 'C' : 'T';
        Dense left = get(f.has("x") ? "x" : "a").operated(operation);
        Dense right = f.is("gemmt") ? get("b").operated(scenario.operations[1])
                                    : (f.has("y")   ? get("y")
                                       : f.has("b") ? get("b").operated(operation)
                                                    : left)
                                          .operated(mirror);
        Dense values = left * right;
        if (f.named("2") && alpha != 0.0) {
            for (Value &value : values.values) value *= alpha;
            Dense turned = values.operated(mirror);
            for (size_t i = 0; i < turned.values.size(); i++) values.values[i] += turned.values[i];
            alpha = 1;
        }
        return update(out, member, alpha, values, beta);
    }
    Dense a = get("a").operated(operation);
    if (f.is("dgmm")) {
        for (int j = 0; j < a.columns; j++)
            for (int i = 0; i < a.rows; i++) a(i, j) *= array("x").get(member, is_right ? j : i);
        return update(out, member, 1, a, 0);
    }
    Dense b = get(f.has("x") ? "x" : "b");
    if (!f.solves()) return update(out, member, alpha, is_right ? b * a : a * b, beta);
    update(out, member, alpha,
           is_right ? solved(a.operated('T'), !is_lower, b.operated('T')).operated('T') : solved(a, is_lower, b), 0);
}
