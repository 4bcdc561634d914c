//! Runs `tachy bench` on BLAS calls, and on logs of ours and of rocBLAS's.

mod common;
mod folder;

use std::fs::File;
use std::process::Command;

use common::Model;
use folder::{Folder, finish};
use serde_json::{Value, json};
use tachy::blas::Problem;

/// A folder with a file called `log`, which is also standard input.
struct Setting(Folder);

impl Setting {
    fn with_log(log: impl AsRef<[u8]>) -> Self {
        let folder = Folder::empty();
        folder.write("log", log);
        Self(folder)
    }

    fn logging(mut self) -> Self {
        let paths = [("TACHY_LOG_BENCH_PATH", "bench"), ("TACHY_LOG_PROFILE_PATH", "profile")];
        self.0.variables.extend(paths.into_iter().chain([("TACHY_LAYER", "6")]));
        self
    }

    fn quiet(mut self) -> Self {
        self.0.variables.retain(|(name, _)| !name.starts_with("TACHY_L"));
        self
    }

    /// Standard output and standard error.
    #[track_caller]
    fn bench(&self, status: i32, arguments: &str) -> [String; 2] {
        let mut command = self.0.command(["bench"].into_iter().chain(arguments.split(' ')));
        finish(command.stdin(File::open(self.0.path("log")).unwrap()), status)
    }

    #[track_caller]
    fn json(&self, status: i32, arguments: &str) -> Value {
        serde_json::from_str(&self.bench(status, &format!("{arguments} --json"))[0]).unwrap()
    }

    /// The line, the number of calls and the command of each problem.
    #[track_caller]
    fn listed(&self, arguments: &str) -> Vec<(u64, u64, String)> {
        let report = self.json(0, &format!("{arguments} --dry-run"));
        let row = |row: &Value| (row["line"].as_u64().unwrap(), row["calls"].as_u64().unwrap(), text(&row["command"]));
        report["problems"].as_array().unwrap().iter().map(row).collect()
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
}

#[test]
fn every_function_verifies_and_replays_from_both_logs() {
    let entry = |name: String| {
        let operation = if name.contains("syr") { 'T' } else { 'C' };
        format!(
            "- {{ tachy_function: tachy_{name}, M: 5, N: 7, K: 3, kl: 2, ku: 1, transA: {operation}, side: R, uplo: L, \
             alpha: 2, beta: -1, lda: 9, incx: 2, incy: -3, stride_y: -50, batch_count: 3 }}\n"
        )
    };
    for device in ["cpu"].into_iter().chain(common::vulkan().map(|_| "vulkan")) {
        let setting = Setting::with_log(Problem::functions().map(entry).collect::<String>()).logging();
        let report = setting.json(0, &format!("--yaml - -v 1 -j 0 -i 2 --device {device}"));
        let rows = report["problems"].as_array().unwrap();
        assert_eq!(rows.len(), Problem::functions().count());
        for row in rows {
            assert!(
                row["verification"]["compared"].as_u64() > Some(0) && row["verification"]["differences"] == 0,
                "{row}"
            );
        }
        let (setting, ran) = (setting.quiet(), rows.iter().map(|row| (3, text(&row["command"]))));
        let read = |log| setting.listed(log).into_iter().map(|(_, calls, command)| (calls, command));
        assert_eq!(Vec::from_iter(read("--replay bench")), Vec::from_iter(ran.clone()));
        // A profile has no order, and few scalars.
        let without_scalars = |calls: Vec<(u64, String)>| {
            let is_kept = |option: &&str| !option.starts_with("alpha") && !option.starts_with("beta");
            let strip =
                |(calls, command): (u64, String)| (calls, command.split(" --").filter(is_kept).collect::<String>());
            calls.into_iter().map(strip).collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!(without_scalars(read("--yaml profile").collect()), without_scalars(ran.collect()));
    }
}

#[test]
fn the_csv_and_the_defaults_are_rocblas_benchs() {
    let setting = Setting::with_log("");
    for (arguments, header, values) in [
        (
            "-f gemm",
            "transA,transB,M,N,K,alpha,lda,beta,ldb,ldc,cold_iters,hot_iters,rocblas-Gflops,us",
            "N,N,128,128,128,1,128,0,128,128, 2, 10, ",
        ),
        (
            "--function axpy_strided_batched -r z --sizen 9 --alphai -2 --incx -1 --batch 2 -i 3 -j 0 -v 1 --device 0",
            "N,alpha,incx,stride_x,incy,stride_y,batch_count,cold_iters,hot_iters,rocblas-Gflops,rocblas-GB/s,us,\
             CPU-Gflops,CPU-us,norm_error_1",
            "9,(1: -2),-1,16384,1,16384,2, 0, 3, ",
        ),
    ] {
        let [csv, messages] = setting.bench(0, arguments);
        let [first, second] = Vec::from_iter(csv.lines())[..] else { panic!("{csv}") };
        assert_eq!((first, second.split(',').count(), &*messages), (header, header.split(',').count(), ""));
        assert!(second.starts_with(values), "{second}");
    }
    let [csv, notice] = setting.bench(0, "-f gemm -m 130 -n 2 -k 2 --lda 4");
    assert!(
        csv.contains("N,N,130,2,2,1,130,0,128,130,") && notice == "note: lda is raised from 4 to 130\n",
        "{notice}"
    );
}

#[test]
fn a_large_product_is_verified_on_a_sample() {
    let report =
        Setting::with_log("").json(0, "-f gemm_batched -m 300 -n 200 -k 300 --batch 2 --beta 3 -v 1 -i 1 -j 0");
    let found = &report["problems"][0]["verification"];
    assert!(
        found["sampled"] == true && found["differences"] == 0 && found["compared"].as_u64() > Some(10_000),
        "{found}"
    );
    assert!(found["norm_error"].as_f64().is_some_and(|error| error > 0.0 && error < 1e-6), "{found}");
}

#[test]
fn bad_calls_are_named() {
    let setting = Setting::with_log("./rocblas-bench -f asum\n").logging();
    setting.bench(0, "-f asum");
    for (arguments, cause) in [
        ("-f rot_ex", "no function \"rot_ex\""),
        ("-f gemm -r i8_r", "no gemm for i8_r"),
        ("-f gemm_ex -r h --compute_type d", "combination of types"),
        ("-f gemm -m 1.5", "m is \"1.5\""),
        (
            "-f gemm_ex --a_type i8_r --b_type i8_r --c_type i32_r --d_type i32_r --compute_type i32_r --alpha 2.5",
            "integer",
        ),
        ("-f gemm -m -1", "m is -1"),
        ("-f gemv --transposeA X", "must be N, T or C"),
        ("-f gemm -m 2000000000 -n 2000000000 -k 2000000000", "the operands need"),
        ("-f tpmv -r f64_c -n 2147483647", "the operands need"),
        ("-f asum_strided_batched --stride_x 9223372036854775807 --batch_count 9", "the operands need"),
        ("--replay log -m 3", "goes with -f"),
        ("--replay absent", "absent"),
        ("--yaml log", "needs --replay"),
        ("--replay bench", "also where this run would log"),
    ] {
        let [report, message] = setting.bench(2, arguments);
        assert!(report.is_empty() && message.contains(cause), "no {cause:?} in\n{message}");
    }
}

#[test]
fn shell_files_are_parsed_and_not_run() {
    let script = r#"#!/bin/bash
# it's a comment \
export ROCBLAS_LAYER=0; set -e

./rocblas-bench -f asum -r s -n 8 # trailing
#./rocblas-bench -f asum -n 1
HIP_VISIBLE_DEVICES=1 A="b c" /opt/rocm/bin/rocblas-bench -f asum \
    -r "f32_r" \
    -n 8 >>out.txt 2>&1
time "../my build/rocblas-bench" -f asum -n 8 -i 5 --device 1 | tee -a 'a;b' && $BENCH -f nrm2 -n 8 &> /dev/null;
echo $(touch ran) './rocblas-bench -f asum -n 2'
rocblas_sasum,8,0xa0,1,atomics_allowed
tachy bench -f nrm2 -n 8 --initialization random_int --workspace_size 9 2>err"#;
    let wanted = [(5, 3, "-f asum -r f32_r -n 8 --incx 1".into()), (10, 2, "-f nrm2 -r f32_r -n 8 --incx 1".into())];
    let windows = format!("\u{feff}{}", script.replace('\n', "\r\n"));
    let wide: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [script.as_bytes(), windows.as_bytes(), &wide, script.replace('\n', "\r").as_bytes()] {
        let setting = Setting::with_log(saved);
        assert_eq!(setting.listed("--replay log"), wanted);
        assert_eq!(setting.0.entries().len(), 1);
    }
}

#[test]
fn all_dialects_are_read() {
    let gemm_ex = |form: &str, input: &str, batch: &str| {
        format!(
            "-f gemm{form}_ex --transposeA N --transposeB N -m 128 -n 128 -k 128 --alpha 1 --a_type {input} --lda 128 \
             --b_type {input} --ldb 128 --beta 0 --c_type {input} --ldc 128 --d_type {input} --ldd 128{batch} \
             --compute_type f32_r --algo 0 --solution_index 0 --flags 0"
        )
    };
    let dot = "-f dot_strided_batched -r f64_r -n 8 --incx 1 --stride_x 9 --incy 1 --stride_y 10 --batch_count 5";
    let lines = [
        ("-f dot_strided_batched -r d -n 8 --stridex 9 --stridey 10 --batch 5 ", dot.into()),
        (
            "--api 1 -f iamax_strided_batched -r f32_c -n 8 --incx 1 stride_x 9 --batch_count 5 --atomics_allowed",
            "-f iamax_strided_batched -r f32_c -n 8 --incx 1 --stride_x 9 --batch_count 5".into(),
        ),
        ("-f gemm_batched_ex --ldc --ldd 128 --batch_count 2", gemm_ex("_batched", "f32_r", " --batch_count 2")),
        ("-f gemm_ex -r bf16_r", gemm_ex("", "bf16_r", "")),
        ("-f gemm_ex -r h --compute_type s --atomics_not_allowed", gemm_ex("", "f16_r", "") + " --atomics_not_allowed"),
    ];
    for (line, wanted) in lines {
        assert_eq!(Setting::with_log(format!("./rocblas-bench {line}")).listed("--replay -"), [(1, 1, wanted)]);
    }
    let profile = r#"---
- { rocblas_function: "rocblas_ddot_strided_batched", N: 8, incx: 1, stridex: 9, stridey: 10, batch_count: 5, call_count: 3 }
- rocblas_function: rocblas_ddot_strided_batched_64
  N: 8
  stride_x: 9
  stride_y: 10
  batch: 5
- { rocblas_function: "rocblas_gemm_ex", atomics_mode: atomics_allowed, a_type: "f16_r", b_type: "f16_r", c_type: "f16_r",
    d_type: "f16_r", compute_type: "f32_r", transA: 'N', alpha: 1.0, batch_count: 1, flags: none, call_count: 7 }
- { rocblas_function: "rocblas_csscal", N: 8, incx: 1, call_count: 2, total_ms: 0.5 }
"#;
    let scal = "-f scal --a_type f32_c --b_type f32_r -n 8 --alpha -1 --incx 1";
    let wanted = [(2, 4, dot.into()), (8, 7, gemm_ex("", "f16_r", "")), (10, 2, scal.into())];
    assert_eq!(Setting::with_log(profile).listed("--yaml log"), wanted);
    let spaced = format!("\u{feff}{}", profile.replace('\n', "\r\n \r\n"));
    let wanted = wanted.map(|(line, calls, command)| (2 * line - 1, calls, command));
    assert_eq!(Setting::with_log(spaced).listed("--yaml log"), wanted);
}

#[test]
fn the_rest_runs_around_what_is_lacking_or_unreadable() {
    let log = ["asum -n 9", "trsm_ex --side L --new 1", "asum -n 9", "trsm_ex", "gemm -m 8 -n 8 -k 8"];
    let log = log.map(|line| format!("./rocblas-bench -f {line}\n")).concat();
    let setting = Setting::with_log(&log);
    let report = setting.json(0, "--replay log");
    assert_eq!(report["lacking"], json!([{"line": 2, "calls": 2, "reason": "there is no function \"trsm_ex\""}]));
    let figure = |row: usize, name: &str| report["problems"][row][name].as_f64().unwrap();
    assert!((figure(0, "total_ms") * 1e3 / figure(0, "us") - 2.0).abs() < 1e-9);
    assert!((figure(0, "share") + figure(1, "share") - 1.0).abs() < 1e-9);
    let [text, progress] = setting.bench(0, "--replay log");
    assert!(text.contains("total ms") && text.ends_with("calls       3, 2 distinct\nlacking     2\n"), "{text}");
    assert!(progress.contains("2/2 on cpu: -f gemm"), "{progress}");

    let damaged =
        log + "rocblas-bench -f asum -n $N\nrocblas-bench -f asum --inxc 2\nnonsense\nrocblas-bench -f 'asum\n";
    let [text, errors] = Setting::with_log(damaged).bench(2, "--replay log");
    assert!(text.ends_with("calls       3, 2 distinct\nlacking     2\nunreadable  4\n"), "{text}");
    for cause in
        ["line 6: n is \"$N\"", "line 7: unexpected argument '--inxc'", "line 8: \"nonsense\"", "line 9: a quote"]
    {
        assert!(errors.contains(cause), "no {cause:?} in\n{errors}");
    }
    let [_, errors] =
        Setting::with_log("\n- { rocblas_function: [\n- { rocblas_function: sasum, Q: 1 }").bench(2, "--yaml -");
    assert!(
        errors.contains("line 2: this is not YAML") && errors.contains("line 3: no function has an argument \"Q\"")
    );
}

#[cfg(unix)]
#[test]
fn models_replay_whatever_their_path_holds() {
    let (setting, name) = (Setting::with_log("").logging(), "a'b\"$(c);\nrocblas-bench\t-f\tasum#é\u{2028}.onnx");
    let model = Model::new(17).inputs("x:f32[n,3]").nodes("y = Relu x").outputs("y");
    setting.0.write(name, model.bytes());
    setting.bench(0, &format!("{name} --shape x=5x3 --runs 2 --threads 1 --precision f16 --keep-f32 y"));
    let setting = setting.quiet();
    for log in ["--replay bench", "--yaml profile"] {
        let report = setting.json(0, &format!("{log} -i 1"));
        let [load, predict] = &report["problems"].as_array().unwrap()[..] else { panic!("{report}") };
        assert!(load["calls"] == 1 && text(&load["command"]).contains("--load-only"), "{load}");
        assert!(["f16", "--keep-f32"].iter().all(|word| text(&predict["command"]).contains(word)), "{predict}");
        assert!(
            predict["calls"] == 3 && text(&predict["command"]).contains("x=5x3") && predict["us"].is_f64(),
            "{predict}"
        );
    }
    // A shell reads the same lines as commands that run.
    let mut shell = Command::new("bash");
    shell.args(["-ec", "tachy() { \"$0\" \"$@\"; }; eval \"$(head -1 bench)\"", env!("CARGO_BIN_EXE_tachy")]);
    let output = shell.current_dir(setting.0.path("")).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
