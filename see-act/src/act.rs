//! The verbs that act on a page, as a person would.
//! Each takes a [`StepContext`] and returns an [`ActionResult`].

mod context;
mod drawn_fields;
mod drawn_list;
pub mod fields;
pub mod form;
pub mod keyboard;
pub mod locate;
pub mod navigate;
pub mod pointer;
mod pointer_device;
pub mod read;
mod result;
pub mod script;
pub mod scroll;
pub mod select;
pub mod storage;
pub mod tabs;
mod virtual_lists;

pub use self::context::StepContext;
pub use self::result::{ActionResult, FoundTarget, Output, PageSnapshot};
