//! The data that programs read: the host's own, JSON text, or a prepared copy.

mod context;
mod host;
pub(crate) mod json;
mod key;
mod need;
mod node;
mod opaque;
mod serde;
mod sorted;
mod stored;
mod table;
mod unlisted;

pub use context::Context;
pub use host::{HostList, HostMap, ToValue};
pub use key::Key;
pub(crate) use key::{Name, position_in, same_text};
pub(crate) use need::Need;
pub(crate) use node::{FAVOURS_SPEED, Node, Place, with_place};
pub(crate) use opaque::Described;
pub use opaque::{Answer, Opaque, Operation, SharedOpaque};
pub use stored::{Data, DataList, DataMap};
pub(crate) use table::{KeyIndex, Table};
pub use unlisted::Unlisted;
