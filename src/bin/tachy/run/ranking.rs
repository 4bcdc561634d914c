//! The best classes of a classifier's output.

use std::cmp::Ordering;
use std::fmt;

use anyhow::Result;
use serde::Serialize;
use tachy::Tensor;

use super::labels::Labels;
use crate::report::{Value, table};

/// For each row of scores, its classes from the best down.
#[derive(Serialize)]
pub struct Ranking(Vec<Vec<Class>>);

#[derive(Serialize)]
struct Class {
    class: usize,
    score: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
}

impl Ranking {
    /// Classes lie along the last axis that is longer than 1, so `[1, 1000, 1, 1]` is one row.
    pub fn new(scores: &Tensor, count: usize, labels: Option<&Labels>) -> Result<Self> {
        let classes = scores.dims().iter().copied().rfind(|&size| size > 1).unwrap_or(1);
        let labels = labels.map(|labels| labels.of_classes(classes)).transpose()?;
        let rank = |row: &[Value]| {
            let mut order: Vec<_> = (0..classes).collect();
            let nan_last = |a: Value, b: Value| a.is_nan().cmp(&b.is_nan());
            order.sort_by(|&a, &b| {
                nan_last(row[a], row[b]).then(row[b].partial_cmp(&row[a]).unwrap_or(Ordering::Equal))
            });
            let class = |&class: &usize| Class {
                class,
                score: row[class],
                label: labels.as_ref().map(|all| all[class].into()),
            };
            order.iter().take(count).map(class).collect()
        };
        Ok(Self(Value::all(scores).collect::<Vec<_>>().chunks(classes).map(rank).collect()))
    }
}

impl fmt::Display for Ranking {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows = self.0.iter().enumerate().flat_map(|(row, classes)| {
            classes.iter().map(move |Class { class, score, label }| {
                [row.to_string(), class.to_string(), score.to_string(), label.clone().unwrap_or_default()]
            })
        });
        let labelled = self.0.iter().flatten().any(|class| class.label.is_some());
        table(f, [">row", ">class", ">score", if labelled { "label" } else { "" }], rows)
    }
}
