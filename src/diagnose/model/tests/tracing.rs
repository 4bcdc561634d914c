//! What a faulty device leaves in a trace.

use super::*;
use crate::trace::{Ending, Options, Reader};

#[test]
fn a_lost_device_ends_the_trace_with_its_cause() {
    let (sound, folder) = (handles().swap_remove(0), tempfile::tempdir().unwrap());
    let (handle, path) = (Faulty::handle(&sound, Fault::Fails(Status::DeviceLost), 1).0, folder.path().join("t"));
    handle.create_trace(&path, &Options::default()).unwrap();
    let predicted = networks::convolutional(&sound).with(&handle, |executor, inputs| executor.predict(inputs));
    let statuses = [predicted.map(drop), handle.close_trace()].map(|outcome| outcome.unwrap_err().status());
    assert_eq!(statuses, [Status::DeviceLost; 2]);
    let trace = Reader::open(&path).unwrap();
    assert!(!trace.records.is_empty());
    assert_eq!(trace.sources[0].ending, Ending::Stopped("planted".into()));
}
