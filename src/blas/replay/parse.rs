//! From the keys and values of a bench line or a profile entry, in any of rocBLAS's dialects, to a call.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;
use std::sync::LazyLock;

use num_complex::Complex64;

use super::operands::{extent, member_elements};
use super::{Problem, format_of};
use crate::blas::call::Call;
use crate::blas::logging::{Described, Listing, TYPE_KEYS};
use crate::blas::schema::{Access, Choice, Function, Kind, Layout, Parameter, Size, Type};
use crate::blas::table::ROUTINES;
use crate::error::{Result, error};
use crate::tensor::DType;

/// Other spellings, once case and underscores are gone.
const SYNONYMS: [(&str, &str); 10] = [
    ("function", "f"),
    ("rocblasfunction", "f"),
    ("tachyfunction", "f"),
    ("precision", "r"),
    ("sizem", "m"),
    ("sizen", "n"),
    ("sizek", "k"),
    ("transposea", "transa"),
    ("transposeb", "transb"),
    ("batch", "batchcount"),
];

/// By the name in a profile, and by the name after `-f`, which all precisions share.
static FUNCTIONS: LazyLock<BTreeMap<String, Vec<Function>>> = LazyLock::new(|| {
    let mut functions = BTreeMap::<_, Vec<_>>::new();
    for function in Function::all(ROUTINES) {
        for name in BTreeSet::from([function.name(), function.bench_name()]) {
            functions.entry(name).or_default().push(function);
        }
    }
    functions
});

static OPTIONS: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let of = |function: Function| function.listed(Listing::Bench).into_iter().map(move |own| function.option(own));
    Function::all(ROUTINES).flat_map(of).chain(["alphai".into(), "betai".into()]).collect()
});

static KEYS: LazyLock<BTreeSet<String>> =
    LazyLock::new(|| OPTIONS.iter().map(String::as_str).chain(["f", "r", "atomics_mode"]).map(normalize).collect());

fn normalize(key: &str) -> String {
    let key = key.to_lowercase().replace('_', "");
    SYNONYMS.iter().find(|(other, _)| *other == key).map_or(key, |(_, usual)| (*usual).into())
}

fn find(name: &str) -> Result<&'static [Function]> {
    let bare = name.trim_start_matches("rocblas_").trim_start_matches("tachy_").trim_end_matches("_64");
    FUNCTIONS.get(bare).map(Vec::as_slice).ok_or_else(|| error!(NotImplemented, "there is no function {name:?}"))
}

/// By normalized key: the key as it was written, and the value.
struct Given<'a>(BTreeMap<String, (&'a str, &'a str)>);

impl Given<'_> {
    fn get(&self, key: &str) -> Option<(&str, &str)> {
        self.0.get(&normalize(key)).copied()
    }

    fn parsed<T: FromStr>(&self, key: &str, wanted: &str) -> Result<Option<T>> {
        let parse = |(key, text): (&str, &str)| {
            text.parse().map_err(|_| error!(InvalidValue, "{key} is {text:?}, but must be {wanted}"))
        };
        self.get(key).map(parse).transpose()
    }

    fn integer(&self, key: &str) -> Result<Option<i64>> {
        Ok(self.parsed::<i32>(key, "a whole number of 32 bits")?.map(i64::from))
    }

    /// Read as its own type, so that it is rounded once.
    fn real(&self, key: &str, dtype: DType) -> Result<Option<f64>> {
        match dtype {
            DType::F32 => Ok(self.parsed::<f32>(key, "a number")?.map(f64::from)),
            _ => self.parsed(key, "a number"),
        }
    }

    fn datatype(&self, key: &str) -> Result<Option<Type>> {
        let Some((key, text)) = self.get(key) else { return Ok(None) };
        let letters = [("h", Type::F16), ("s", Type::F32), ("d", Type::F64), ("c", Type::C32), ("z", Type::C64)];
        let named = Type::ALL.into_iter().find(|known| known.format().to_string() == text);
        match named.or(letters.into_iter().find_map(|(letter, known)| (letter == text).then_some(known))) {
            None if text.ends_with("_r") || text.ends_with("_c") => {
                Err(error!(NotImplemented, "there is no type {text:?}"))
            }
            None => Err(error!(InvalidValue, "{key} is {text:?}, but must be a type such as f32_r")),
            known => Ok(known),
        }
    }

    fn choice(&self, key: &str, choice: Choice) -> Result<i64> {
        let Some((key, text)) = self.get(key) else { return Ok(choice.first().into()) };
        let letters = Vec::from_iter(choice.letters().chars().map(String::from));
        let mut known = letters.iter().zip(i64::from(choice.first())..);
        let found = known.find(|(letter, code)| letter.eq_ignore_ascii_case(text) || code.to_string() == text);
        let (last, others) = letters.split_last().expect("a choice has letters");
        found
            .map(|(_, code)| code)
            .ok_or_else(|| error!(InvalidValue, "{key} is {text:?}, but must be {} or {last}", others.join(", ")))
    }

    /// The precision that the types select, unless the name does: a routine that has only one goes by its name.
    fn choose(&self, name: &str, functions: &[Function]) -> Result<Function> {
        let first = functions[0];
        if functions.len() == 1 {
            return Ok(first);
        }
        let element = self.datatype(TYPE_KEYS[0])?.or(self.datatype("r")?).unwrap_or(Type::F32);
        let scalar_key = first.precision_keys().last().map(|(key, _)| *key);
        let is_mixed = matches!(first.routine.kind, Kind::Scal | Kind::Rot);
        let scalar = scalar_key.filter(|_| is_mixed).map_or(Ok(None), |key| self.datatype(key))?.unwrap_or(element);
        let found = functions.iter().find(|function| function.precision.types == Some([element, scalar]));
        found.copied().ok_or_else(|| {
            let scalars = if scalar == element { String::new() } else { format!(" with {} scalars", scalar.format()) };
            error!(NotImplemented, "there is no {name} for {}{scalars}", element.format())
        })
    }

    /// Types that are left out are those of the supported combination that has most of `-r`.
    fn state_types(&self, call: &mut Call) -> Result<()> {
        let function = call.function;
        let mut parameters = function.parameters();
        parameters.retain(|parameter| matches!(parameter, Parameter::Type(_) | Parameter::ComputeType));
        let stated = parameters.iter().map(|&parameter| self.datatype(&function.key(parameter)));
        let (stated, asked) = (stated.collect::<Result<Vec<_>>>()?, self.datatype("r")?);
        let precision = asked.unwrap_or(Type::F32);
        let agrees = |row: &&&[Type]| {
            row.iter().zip(&stated).all(|(own, stated)| stated.is_none_or(|stated| stated == *own))
                && (asked.is_none() || stated[0].is_some() || row[0] == precision)
        };
        let rows = function.routine.stated_types.iter().rev().filter(agrees);
        let row = rows.max_by_key(|row| row.iter().filter(|&&own| own == precision).count());
        for (position, parameter) in parameters.into_iter().enumerate() {
            call.set(parameter, stated[position].or(row.map(|row| row[position])).unwrap_or(precision) as i64);
        }
        Ok(())
    }
}

impl Problem {
    /// Takes the options of a bench line without their dashes, or the keys of a profile, each with its value.
    ///
    /// `f` or `rocblas_function` names the function; the rest have rocblas-bench's defaults. A function or a type that
    /// Tachy lacks is `NotImplemented`, and a call that the function would refuse is refused here.
    pub fn new<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        let given = Given(pairs.into_iter().map(|(key, value)| (normalize(key), (key, value))).collect());
        let (key, name) = given.get("f").ok_or_else(|| error!(InvalidValue, "no function is named"))?;
        let function = given.choose(name, find(name)?)?;
        if let Some((_, (key, _))) = given.0.iter().find(|(key, _)| !KEYS.contains(*key)) {
            return Err(error!(InvalidValue, "no function has an argument {key:?}"));
        }
        let atomics_allowed = given.get("atomics_mode").is_none_or(|(_, mode)| mode != "atomics_not_allowed");
        let described = Described { call: Call::new(function), scalars: [None; _], atomics_allowed };
        let mut problem = Self { described, notices: Vec::new() };
        given.state_types(&mut problem.described.call)?;
        for parameter in function.parameters() {
            problem.read(&given, parameter, key.ends_with("_function"))?;
        }
        if problem.has_kernel() {
            problem.lower(&problem.strided())?;
        }
        Ok(problem)
    }

    /// The options of all functions in bench lines, other than `f` and `r`.
    pub fn options() -> impl Iterator<Item = &'static str> {
        OPTIONS.iter().map(String::as_str)
    }

    /// The name of each C function, without `tachy_`.
    pub fn functions() -> impl Iterator<Item = String> {
        Function::all(ROUTINES).map(Function::name)
    }

    /// Whether a function of this name exists, in some precision.
    pub fn check_function(name: &str) -> Result<()> {
        find(name).map(drop)
    }

    /// Each parameter depends only on those before it, except that a stride also looks at the batch count.
    fn read(&mut self, given: &Given, parameter: Parameter, is_profile: bool) -> Result<()> {
        let call = self.described.call;
        let (key, kind) = (call.function.key(parameter), call.function.routine.kind);
        let value = match parameter {
            Parameter::Choice(choice) => given.choice(&key, choice)?,
            // Older logs call the order of a triangular matrix m.
            Parameter::Size(Size::N) if matches!(kind, Kind::Trmv { .. }) => {
                given.integer(&key)?.or(given.integer("m")?).unwrap_or(128)
            }
            Parameter::Size(Size::Kl | Size::Ku) => given.integer(&key)?.unwrap_or(32),
            Parameter::Size(_) => given.integer(&key)?.unwrap_or(128),
            Parameter::Pointer(index) if call.describe(index).layout == Layout::Scalar => {
                let format = format_of(&call, index);
                let default = match (key.as_str(), kind) {
                    // A profile leaves these out, and the usual defaults would skip work.
                    ("alpha", Kind::Scal) | ("beta", Kind::Geam) if is_profile => -1.0,
                    ("alpha", _) => 1.0,
                    ("c", _) => 0.6,
                    ("s", _) => 0.8,
                    _ => 0.0,
                };
                let real = given.real(&key, format.dtype)?.unwrap_or(default);
                let imaginary = given.real(&format!("{key}i"), format.dtype)?.unwrap_or(0.0);
                if !format.dtype.is_float() && f64::from(real as i32) != real {
                    return Err(error!(InvalidValue, "{key} is {real}, but must be a 32-bit integer"));
                }
                let mut bytes = [0; 16];
                format.encode(Complex64::new(real, imaginary), &mut bytes);
                self.described.scalars[index] = Some(format.decode(&bytes));
                return Ok(());
            }
            Parameter::Pointer(_) | Parameter::Type(_) | Parameter::ComputeType => return Ok(()),
            Parameter::Step(index) if call.describe(index).layout == Layout::Matrix => {
                let rows = call.size_of(index)[0];
                match given.integer(&key)? {
                    Some(short) if short < rows && kind == Kind::Gemm => self.raise(&key, short, rows),
                    step => step.unwrap_or(rows.max(128)),
                }
            }
            Parameter::Step(_) | Parameter::BatchCount => given.integer(&key)?.unwrap_or(1),
            Parameter::Stride(index) => {
                let (whole, batch) = (member_elements(&call, index), given.integer("batch_count")?.unwrap_or(1));
                match given.parsed(&key, "a whole number")? {
                    Some(short) if overlaps(&call, index, short, batch) => self.raise(&key, short, whole),
                    stride => stride.unwrap_or(whole.max(16384)),
                }
            }
            // A profile gives flags by name, and none of them changes what we do.
            Parameter::Flags if is_profile => given.parsed::<u32>(&key, "").ok().flatten().unwrap_or(0).into(),
            Parameter::Flags => given.parsed::<u32>(&key, "a whole number")?.unwrap_or(0).into(),
            Parameter::Algo | Parameter::SolutionIndex => given.integer(&key)?.unwrap_or(0),
        };
        self.described.call.set(parameter, value);
        Ok(())
    }

    fn raise(&mut self, key: &str, given: i64, needed: i64) -> i64 {
        self.notices.push(format!("{key} is raised from {given} to {needed}"));
        needed
    }
}

/// Whether a call would be refused because members of an output overlap.
fn overlaps(call: &Call, index: usize, stride: i64, batch: i64) -> bool {
    let stride_bytes = stride.saturating_mul(format_of(call, index).size() as i64);
    let batch = batch.clamp(0, i32::MAX.into()) as usize;
    call.describe(index).access != Access::Read && stride != 0 && extent(call, index).members_meet(stride_bytes, batch)
}
