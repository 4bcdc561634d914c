//! The operators behind stages. No file can hold one: its settings are a Rust value in the node.

mod custom;
mod options;
mod pixels;
mod placement;

use std::any::Any;
use std::sync::Arc;

pub use custom::{CustomNode, StageDim, custom};
pub use options::{PixelFormat, PixelLayout, PixelOptions, Planes};
pub use pixels::{PixelReader, from_pixels, to_pixels};
pub use placement::{Fit, Placement};

use crate::error::{Result, error};
use crate::program::{Attribute, Node, ValueId};

pub const CUSTOM: &str = "tachy.Custom";
pub const FROM_PIXELS: &str = "tachy.FromPixels";
pub const TO_PIXELS: &str = "tachy.ToPixels";

const SETTINGS: &str = "settings";

pub fn node(
    op_type: &str,
    name: &str,
    settings: impl Any + Send + Sync,
    inputs: &[Option<ValueId>],
    output: ValueId,
) -> Node {
    Node { inputs: inputs.into(), outputs: vec![Some(output)], ..unconnected_node(op_type, name, settings) }
}

pub fn unconnected_node(op_type: &str, name: &str, settings: impl Any + Send + Sync) -> Node {
    let attributes = vec![(SETTINGS.into(), Attribute::Stage(Arc::new(settings)))];
    Node { name: name.into(), op_type: op_type.into(), attributes, ..Node::default() }
}

pub fn settings<T: Any>(node: &Node) -> Result<&T> {
    let held =
        if let Some(Attribute::Stage(settings)) = node.attribute(SETTINGS) { settings.downcast_ref() } else { None };
    held.ok_or_else(|| error!(InvalidModel, "this operator is only for stages"))
}
