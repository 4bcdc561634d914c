//! What fuzzing has found, each cut down to its cause.

use crate::refuse;

#[test]
fn no_channels_split_into_any_number_of_groups_do_not_overflow() {
    refuse(None, "y = GroupNormalization f32[8,0,2] f32[0] f32[0] num_groups=4611686018427387904 ! passes the limit");
}
