//! The macros that turn `interface.rs` into Rust. Their namesakes in `build/glsl.rs` turn it into GLSL.

macro_rules! numbers {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)+) => {
        $($(#[$doc])* pub const $name: usize = $value;)+
    };
}

macro_rules! enumerations {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident),+ })+) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub enum $name { $($variant),+ }
        )+
    };
}

// Deriving `Pod` proves that there is no hidden padding.
macro_rules! structures {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)+ })+) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C)]
            pub struct $name { $($(#[$field_doc])* pub $field: $type,)+ }
        )+
    };
}

macro_rules! specialization {
    ($(#[$doc:meta])* $name:ident $fields:tt) => {
        structures! { $(#[$doc])* #[derive(PartialEq, Eq, Hash)] $name $fields }
    };
}
