//! Long and wide graphs, which must neither recurse nor take quadratic time. tools/bench-scaling times larger ones.

use crate::run;
use crate::text::model;

const NODES: usize = 10_000;

fn each(node: impl Fn(usize) -> String) -> String {
    String::from_iter((0..NODES).map(node))
}

#[test]
fn long_and_wide_graphs_run_on_a_small_stack() {
    let (fan, all) = (each(|at| format!("t{at} = Neg x;")), each(|at| format!(" t{at}")));
    let branch = |at| format!("t{} = If c then_branch=(-> n | n = Neg t{at}) else_branch=(-> x |);", at + 1);
    let graphs = [
        (format!("t0 -> t{NODES} | {}", each(|at| format!("t{} = Neg t{at};", at + 1))), 1.0),
        (format!("t{NODES} -> t0 | {}", each(|at| format!("t{at} = Add t{} 1.0;", at + 1))), 1.0 + NODES as f32),
        (format!("x -> y | {fan} j = Concat{all} axis=0; y = ReduceSum j"), -(NODES as f32)),
        (format!("x ->{all} | {fan}"), -1.0),
        (format!("x -> t{NODES} | c = Cast x to=9; t0 = Identity x; {}", each(branch)), 1.0),
    ];
    for (text, expected) in graphs {
        let outputs = run(&model(&text), "[1.0]", None).unwrap();
        assert!(outputs.iter().all(|output| output.values::<f32>().unwrap() == [expected]), "{}", &text[..40]);
    }
}
