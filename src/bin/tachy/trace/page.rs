//! A comparison as one self-contained page. Names go only into its markup, escaped, and never into its script.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::Path;

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::compare::Comparison;
use super::dump::Dump;
use super::heat::{self, COLOURS, EQUAL};
use super::pair::Pair;
use crate::files::output;
use crate::report::printable;

/// Browsers slow down beyond this many pairs or names.
const MAX_ROWS: usize = 4000;
const MAX_HEAT_MAPS: usize = 24;

fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into_owned()
}

/// Infinite for a NaN, an infinity or a shape that does not match.
fn height(pair: &Pair) -> f64 {
    let measured = pair.errors.as_ref().filter(|errors| errors.nan_mismatches == 0 && errors.infinity_mismatches == 0);
    measured.map_or(f64::INFINITY, |errors| errors.max_relative)
}

pub fn write(path: &Path, comparison: &Comparison, dumps: &mut [Dump; 2]) -> Result<()> {
    let (all, verdict) = (&comparison.tensors, comparison.verdict());
    let first_failing = all.iter().position(|pair| !pair.passes).unwrap_or(0);
    let start = first_failing.saturating_sub(MAX_ROWS / 2).min(all.len().saturating_sub(MAX_ROWS));
    let pairs: Vec<_> = (1..).zip(all).skip(start).take(MAX_ROWS).collect();

    let mut page = String::from(include_str!("page/head.html"));
    let class = if comparison.passes { "pass" } else { "fail" };
    writeln!(page, "<header class={class}><h1>{}</h1>", escaped(&verdict[0]))?;
    verdict[1..].iter().try_for_each(|line| writeln!(page, "<p>{}</p>", escaped(line)))?;
    page += "</header>\n<div class=sides>";
    for (side, about, names) in
        [("A", &comparison.a, &comparison.only_in_a), ("B", &comparison.b, &comparison.only_in_b)]
    {
        writeln!(page, "<div><b>{side}: {}</b>", escaped(&about.path))?;
        about.lines().take(MAX_ROWS).try_for_each(|line| writeln!(page, "<p>{}</p>", escaped(&line)))?;
        if !names.is_empty() {
            write!(page, "<details><summary>Only in {side}: {}</summary>", names.len())?;
            names.iter().take(MAX_ROWS).try_for_each(|name| writeln!(page, "<p>{}</p>", escaped(name)))?;
            page += "</details>";
        }
        page += "</div>";
    }
    page += "</div>\n<h2>Largest relative error along the network</h2>\n";
    if pairs.len() < all.len() {
        writeln!(page, "<p>This page shows pairs {} to {} of {}.</p>", start + 1, start + pairs.len(), all.len())?;
    }
    let mapped = worth_a_map(&pairs);
    chart(&mut page, &pairs, &mapped)?;
    heat_maps(&mut page, &mapped, dumps)?;
    table(&mut page, &pairs, &mapped)?;
    page += include_str!("page/foot.html");
    output::replace(path, |file| Ok(file.write_all(page.as_bytes())?))
}

/// A pair and its number in the comparison.
type Numbered<'a> = (usize, &'a Pair);

/// The first that fail, and then those with the largest errors.
fn worth_a_map<'a>(pairs: &[Numbered<'a>]) -> Vec<Numbered<'a>> {
    let differs = |(_, pair): &Numbered| pair.errors.as_ref().is_some_and(|errors| errors.worst.is_some());
    let mut chosen: Vec<_> = pairs.iter().copied().filter(differs).collect();
    let rank = |(_, pair): &Numbered| if pair.passes { height(pair) } else { f64::INFINITY };
    chosen.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
    chosen.truncate(MAX_HEAT_MAPS);
    chosen
}

fn has_map(mapped: &[Numbered], number: usize) -> bool {
    mapped.iter().any(|&(other, _)| other == number)
}

fn chart(page: &mut String, pairs: &[Numbered], mapped: &[Numbered]) -> Result<()> {
    const LEFT: f64 = 64.0;
    const RIGHT: f64 = 1090.0;
    // Zero and mismatches have no place on a log scale, so they get a line below it and one above.
    const TOP: f64 = 10.0;
    const BOTTOM: f64 = 200.0;
    const GAP: f64 = 20.0;
    let figures = pairs.iter().flat_map(|(_, pair)| [height(pair), pair.rtol]).filter(|figure| figure.is_normal());
    let decades = figures.map(|figure| figure.log10().clamp(-18.0, 6.0));
    let (low, high) = decades.fold((-5.0, -3.0), |(low, high): (f64, f64), at| (low.min(at), high.max(at)));
    let (low, high) = (low.floor(), high.ceil());
    let y = |error: f64| match error {
        0.0 => BOTTOM,
        f64::INFINITY => TOP,
        _ => TOP + GAP + (high - error.log10().clamp(low, high)) / (high - low) * (BOTTOM - TOP - 2.0 * GAP),
    };
    let width = (RIGHT - LEFT) / pairs.len() as f64;
    let x = |index: usize| LEFT + (index as f64 + 0.5) * width;

    *page += "<svg viewBox='0 0 1100 226' role=img aria-label='Error of each pair, on a log scale'>\n";
    let ticks = (low as i32..=high as i32).step_by(((high - low) / 8.0).ceil() as usize);
    let ticks = ticks.map(|decade| (10f64.powi(decade), format!("1e{decade}")));
    for (error, label) in ticks.chain([(0.0, "equal".into()), (f64::INFINITY, "mismatch".into())]) {
        let (x, y) = (LEFT - 6.0, y(error));
        writeln!(page, "<path class=grid d='M{LEFT} {y:.1}H{RIGHT}'/><text class=end x={x} y={y:.1}>{label}</text>")?;
    }
    let (mut limit, mut curve, mut points) = (String::new(), String::new(), String::new());
    for (index, &(number, pair)) in pairs.iter().enumerate() {
        let (x, top) = (x(index), y(height(pair)));
        if index % pairs.len().div_ceil(12) == 0 {
            writeln!(page, "<text class=middle x={x:.1} y=218>{number}</text>")?;
        }
        write!(limit, "M{:.1} {:.1}h{width:.2}", x - width / 2.0, y(pair.rtol))?;
        write!(curve, "{x:.1},{top:.1} ")?;
        let (class, target) =
            (if pair.passes { "pass" } else { "fail" }, if has_map(mapped, number) { "map" } else { "row" });
        let title = format!("{}: {}", escaped(&pair.entry.key), pair.figures()[1]);
        write!(points, "<a href='#{target}{number}'><circle class={class} cx={x:.1} cy={top:.1} r=3.5>")?;
        writeln!(points, "<title>{title}</title></circle></a>")?;
    }
    writeln!(page, "<path class=limit d='{limit}'/><polyline points='{curve}'/>\n{points}</svg>")?;
    *page += "<p class=hint>Each dot is a pair, in the order of the run. The amber line is the tolerance.</p>\n";
    Ok(())
}

fn heat_maps(page: &mut String, mapped: &[Numbered], dumps: &mut [Dump; 2]) -> Result<()> {
    if mapped.is_empty() {
        return Ok(());
    }
    *page += "<h2>Where the error sits</h2>\n<p class=hint>The largest error in each cell, against the tolerance:";
    let labels = ["equal", "≤ 0.001×", "≤ 0.01×", "≤ 0.1×", "≤ 1×", "≤ 10×", "≤ 100×", "≤ 1000×", "more, NaN or Inf"];
    for ([red, green, blue], label) in [EQUAL].iter().chain(&COLOURS).zip(labels) {
        write!(page, " <i style='background:rgb({red},{green},{blue})'></i>{label}")?;
    }
    *page += "</p>\n<div class=maps>\n";
    for &(number, pair) in mapped {
        let class = if pair.passes { "pass" } else { "fail" };
        write!(page, "<section id=map{number} class={class}><h3>{number}. {}</h3><div>", escaped(&pair.entry.key))?;
        for map in heat::maps(&pair.read(dumps)?)? {
            let (png, caption) = (BASE64_STANDARD.encode(map.png(pair.rtol)?), map.caption());
            write!(page, "<figure><img alt='heat map' src='data:image/png;base64,{png}'>")?;
            write!(page, "<figcaption>{caption}</figcaption></figure>")?;
        }
        writeln!(page, "</div><p>{}; {}</p></section>", pair.shapes[0], pair.finding())?;
    }
    *page += "</div>\n";
    Ok(())
}

fn table(page: &mut String, pairs: &[Numbered], mapped: &[Numbered]) -> Result<()> {
    *page += "<h2>Pairs</h2>\n<table><thead><tr>";
    for heading in ["#", "tensor", "shape", "absolute", "relative", "MSE", "NaN", "Inf", "result", "kernel"] {
        write!(page, "<th><button>{heading}</button></th>")?;
    }
    *page += "</tr></thead><tbody>\n";
    for &(number, pair) in pairs {
        let (class, mut name) = (if pair.passes { "pass" } else { "fail" }, escaped(&pair.entry.key));
        if has_map(mapped, number) {
            name = format!("<a href='#map{number}'>{name}</a>");
        }
        write!(page, "<tr id=row{number} class={class}><td class=number>{number}<td>{name}<td>{}", pair.shapes[0])?;
        pair.figures().iter().try_for_each(|figure| write!(page, "<td class=number>{figure}"))?;
        let (nodes, kernel) = (escaped(&pair.entry.nodes.join(", ")), escaped(&pair.entry.kernel));
        writeln!(page, "<td title='{}'>{}<td title='{nodes}'>{kernel}", pair.finding(), pair.result())?;
    }
    *page += "</tbody></table>\n";
    Ok(())
}
