//! Running a plan one step at a time.
