//! Statuses, and the error that pairs one with a message naming the cause.

use std::any::Any;
use std::fmt;

/// The outcome of a call. Values below 1000 are rocBLAS's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum Status {
    /// The call did what was asked.
    Success = 0,
    /// A handle, program, executor or result is null or already destroyed.
    InvalidHandle = 1,
    /// The request is valid, but this version or this device cannot do it.
    NotImplemented = 2,
    /// A pointer is null, or is not one that the call can use.
    InvalidPointer = 3,
    /// A shape or size does not fit, or passes a limit.
    InvalidSize = 4,
    /// Host or device memory ran out.
    MemoryError = 5,
    /// A fault in Tachy or in the driver.
    InternalError = 6,
    /// Never returned: a call with too little workspace fails, and does not slow down.
    PerfDegraded = 7,
    /// A size query was started twice, or stopped without being started.
    SizeQueryMismatch = 8,
    /// During a size query: this call needs more workspace than those before it.
    SizeIncreased = 9,
    /// During a size query: it does not.
    SizeUnchanged = 10,
    /// A name, type, option or index has a value that is not allowed.
    InvalidValue = 11,
    /// `TACHY_CHECK_NUMERICS` found a NaN, an infinity or a subnormal number.
    CheckNumericsFail = 13,
    /// A file could not be read or written.
    IoError = 1000,
    /// The data is not a well-formed ONNX model.
    InvalidModel = 1001,
    /// The device asked for does not exist or lacks what Tachy needs.
    DeviceUnavailable = 1002,
    /// The driver reset the device. Destroy what was made on it and create a new handle.
    DeviceLost = 1003,
    /// An asynchronous prediction was cancelled, or its executor or result was destroyed, before it was done.
    Cancelled = 1004,
    /// An asynchronous prediction has not ended yet.
    NotReady = 1005,
}

/// A failed call.
#[derive(Clone, Debug)]
pub struct Error(Box<Failure>);

/// It is boxed so that results stay small, and with them the code that passes them on.
#[derive(Clone, Debug)]
struct Failure {
    status: Status,
    message: String,
    step: Option<usize>,
}

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(status: Status, message: impl Into<String>) -> Self {
        Self(Box::new(Failure { status, message: message.into(), step: None }))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn formatted(status: Status, message: fmt::Arguments) -> Self {
        Self::new(status, fmt::format(message))
    }

    /// For a panic that was caught.
    pub(crate) fn from_panic(payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Self::new(Status::InternalError, format!("a fault in Tachy: {}", text.unwrap_or("no details")))
    }

    /// The kind of failure.
    pub fn status(&self) -> Status {
        self.0.status
    }

    /// Names the argument, node or file at fault, and says what is wrong with it.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Puts `subject` in front of the message.
    pub(crate) fn context(self, subject: impl fmt::Display) -> Self {
        self.prefixed(&subject)
    }

    #[cold]
    #[inline(never)]
    fn prefixed(mut self, subject: &dyn fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// Back ends know kernels only by position; the executor turns that into ONNX node names.
    pub(crate) fn at_step(mut self, step: usize) -> Self {
        self.0.step = Some(step);
        self
    }

    pub(crate) fn step(&self) -> Option<usize> {
        self.0.step
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

/// `error!(InvalidSize, "format", ..)` builds an [`Error`].
macro_rules! error {
    ($status:ident, $($message:tt)+) => {
        $crate::error::Error::formatted($crate::error::Status::$status, format_args!($($message)+))
    };
}
pub(crate) use error;
