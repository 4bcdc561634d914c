//! Reads a profile: a YAML list with one mapping for each distinct call.

use std::collections::BTreeMap;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail};
use tachy::blas::Problem;
use yaml_rust2::{Yaml, YamlLoader};

use super::flags::{IGNORED, Repeats};
use super::script;
use super::work::{FromMemory, Job, Workload};

/// Each entry is parsed alone, so that a damaged one, or another log's line between them, costs no other.
pub fn read(text: &str, workload: &mut Workload) {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_blank = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let mut lines = text.lines().zip(1..).filter(|(line, _)| !is_blank(line)).peekable();
    while let Some((first, number)) = lines.next() {
        let mut entry = first.trim_start().to_owned();
        let continues = |line: &str| indent(line) > indent(first) && !line.trim_start().starts_with("- {");
        while let Some((line, _)) = lines.next_if(|(line, _)| continues(line) && entry != "---") {
            entry.extend(["\n", line.get(indent(first)..).unwrap_or(line)]);
        }
        let is_trace =
            ["tachy_", "rocblas_"].iter().any(|start| entry.starts_with(start)) && !entry.contains("_function:");
        let is_bench = first.contains("tachy bench ") || first.contains("rocblas-bench ");
        if matches!(entry.trim_end(), "---" | "...") || is_trace || (is_bench && !entry.starts_with('-')) {
            continue;
        }
        match read_entry(&entry) {
            Ok((calls, job)) => workload.add(number, calls, job),
            Err(error) => workload.add(number, 1, Err(error)),
        }
    }
}

struct Entry(BTreeMap<String, Yaml>);

fn scalar(key: &str, value: &Yaml) -> Result<String> {
    Ok(match value {
        Yaml::String(text) | Yaml::Real(text) => text.clone(),
        Yaml::Integer(number) => number.to_string(),
        _ => bail!("{key} must be one number or name"),
    })
}

impl Entry {
    fn take<T: FromStr>(&mut self, key: &str) -> Result<Option<T>> {
        let parse = |text: String| text.parse().map_err(|_| anyhow!("{key} cannot be {text:?}"));
        self.0.remove(key).map(|value| scalar(key, &value).and_then(parse)).transpose()
    }

    fn routine(mut self) -> Result<Job> {
        let (iters, cold_iters) = (self.take("iters")?, self.take("cold_iters")?);
        let repeats = Repeats { iters, cold_iters, verify: self.take("norm_check")? };
        self.0.retain(|key, _| !IGNORED.contains(&key.as_str()) && key != "total_ms");
        let values = self.0.iter().map(|(key, value)| scalar(key, value)).collect::<Result<Vec<_>>>()?;
        let pairs = self.0.keys().map(String::as_str).zip(values.iter().map(String::as_str));
        Ok(Job::routine(Problem::new(pairs)?, repeats))
    }

    fn model(mut self) -> Result<Job> {
        let Some(Yaml::String(path)) = self.0.remove("model") else { bail!(FromMemory) };
        let mut arguments = vec![path];
        match self.0.remove("shapes") {
            Some(shapes) => shapes.into_iter().try_for_each(|shape| {
                scalar("a shape", &shape).map(|shape| arguments.push(format!("--shape={shape}")))
            })?,
            None => arguments.push("--load-only".into()),
        }
        for key in ["device", "threads", "precision", "keep_f32"] {
            arguments.extend(self.take::<String>(key)?.map(|value| format!("--{}={value}", key.replace('_', "-"))));
        }
        script::model(arguments)
    }
}

/// The number of calls, and what they are.
fn read_entry(text: &str) -> Result<(u64, Result<Job>)> {
    let documents = YamlLoader::load_from_str(text).map_err(|error| anyhow!("this is not YAML: {}", error.info()))?;
    let mapping = documents.into_iter().flatten().next().and_then(Yaml::into_hash);
    let pairs =
        mapping.context("this is not a profile's entry, such as - { rocblas_function: \"rocblas_sasum\", N: 8 }")?;
    let mut entry =
        Entry(pairs.into_iter().map(|(key, value)| Ok((scalar("a key", &key)?, value))).collect::<Result<_>>()?);
    let calls = entry.take("call_count")?.unwrap_or(1);
    Ok((calls, if entry.0.contains_key("model") { entry.model() } else { entry.routine() }))
}
