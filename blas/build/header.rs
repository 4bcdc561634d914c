//! The text of `cblas.h`.

use crate::blas::schema::{Access, Kind, Parameter, Type};
use crate::signature::Export;

const OPENING: &str = "/*
 * The CBLAS interface of libtachy_blas. See docs/drop-in.md.
 *
 * Every function may be called from any thread, has finished when it returns, and keeps no pointer.
 *
 * Generated from src/blas/table: run `TACHY_UPDATE_HEADER=1 cargo test --test cblas` after a change there.
 */

#ifndef CBLAS_H
#define CBLAS_H

#include <stddef.h>

#define CBLAS_INDEX size_t
#define CBLAS_INT int
#define CBLAS_ORDER CBLAS_LAYOUT

typedef enum CBLAS_LAYOUT { CblasRowMajor = 101, CblasColMajor = 102 } CBLAS_LAYOUT;
typedef enum CBLAS_TRANSPOSE { CblasNoTrans = 111, CblasTrans = 112, CblasConjTrans = 113 } CBLAS_TRANSPOSE;
typedef enum CBLAS_UPLO { CblasUpper = 121, CblasLower = 122 } CBLAS_UPLO;
typedef enum CBLAS_DIAG { CblasNonUnit = 131, CblasUnit = 132 } CBLAS_DIAG;
typedef enum CBLAS_SIDE { CblasLeft = 141, CblasRight = 142 } CBLAS_SIDE;

#ifdef __cplusplus
extern \"C\" {
#endif

/* Told of an illegal argument, by its position from 1. It prints a line and returns; a program may replace it. */
void cblas_xerbla(int position, const char *routine, const char *format, ...);

float cblas_scabs1(const void *z);
double cblas_dcabs1(const void *z);
float cblas_sdsdot(int n, float alpha, const float *x, int incx, const float *y, int incy);
";

pub fn enclose(declarations: &str) -> String {
    format!("{OPENING}{declarations}\n#ifdef __cplusplus\n}}\n#endif\n\n#endif\n")
}

fn c_type(element: Type) -> &'static str {
    match element {
        Type::F32 => "float",
        Type::F64 => "double",
        _ => "void",
    }
}

fn parameter(export: &Export, parameter: Parameter) -> String {
    let (name, routine) = (export.function.parameter_name(parameter), export.function.routine);
    let plain = match parameter {
        Parameter::Pointer(index) if !export.is_by_value(&routine.data[index]) => {
            let data = &routine.data[index];
            let is_written = data.access != Access::Read || (matches!(routine.kind, Kind::Trmm { .. }) && index == 2);
            let stars = if export.has_groups() && data.is_batched() { "**" } else { "*" };
            return format!("{}{} {stars}{name}", if is_written { "" } else { "const " }, c_type(export.type_of(data)));
        }
        Parameter::BatchCount if export.has_groups() => return "int group_count, const int *group_size".into(),
        Parameter::Pointer(index) => c_type(export.type_of(&routine.data[index])),
        Parameter::Choice(choice) => {
            ["CBLAS_TRANSPOSE", "CBLAS_TRANSPOSE", "CBLAS_UPLO", "CBLAS_DIAG", "CBLAS_SIDE"][choice as usize]
        }
        _ => "int",
    };
    if export.has_groups() { format!("const {plain} *{name}") } else { format!("{plain} {name}") }
}

pub fn declare(export: &Export) -> String {
    let returned = match export.result() {
        _ if export.returns_index() => "CBLAS_INDEX",
        result => result.map_or("void", |result| c_type(export.type_of(result))),
    };
    let layout = export.has_layout().then(|| "CBLAS_LAYOUT layout".into());
    let own = export.parameters().into_iter().map(|own| parameter(export, own));
    let parameters =
        Vec::from_iter(layout.into_iter().chain(own).chain(export.is_subroutine().then(|| "void *result".into())));
    let mut lines = vec![format!("{returned} {}({}", export.name(), parameters[0])];
    for parameter in &parameters[1..] {
        let last = lines.last_mut().expect("there is a first line");
        match last.len() + parameter.len() > 116 {
            true => {
                last.push(',');
                lines.push(format!("    {parameter}"));
            }
            false => *last += &format!(", {parameter}"),
        }
    }
    lines.join("\n") + ");\n"
}
