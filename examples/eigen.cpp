// An ordinary Eigen program. Built with EIGEN_USE_BLAS and linked to libtachy_blas, its products run on Tachy.
//
// It solves a least-squares problem whose answer it knows. lazyProduct is Eigen's own loop, and never calls BLAS.

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cstdio>

template <class T> static bool is_right(const char *type) {
    using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
    using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;
    const int rows = 300, columns = 150;
    Matrix a = Matrix::Random(rows, columns), answer = Matrix::Random(columns, 20), b = a.lazyProduct(answer);

    Matrix normal = Matrix::Zero(columns, columns);
    normal.template selfadjointView<Eigen::Lower>().rankUpdate(a.adjoint());
    Eigen::LLT<Matrix> cholesky(normal);
    Matrix right = a.adjoint() * b, solution = cholesky.solve(right);
    Matrix half = cholesky.matrixU() * solution, again = cholesky.matrixL() * half;
    Vector first = normal.template selfadjointView<Eigen::Lower>() * solution.col(0);

    double error = (solution - answer).norm() / answer.norm() + (again - right).norm() / right.norm() +
                   (first - right.col(0)).norm() / first.norm();
    printf("%s: the relative error is %.1e\n", type, error);
    return error < 1e-12;
}

int main() { return is_right<double>("double") && is_right<std::complex<double>>("complex double") ? 0 : 1; }
