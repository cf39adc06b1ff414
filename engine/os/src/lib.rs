//! The calls that only Unix has. No other crate makes one.

mod group;
mod private;
mod scratch;

pub use group::Group;
pub use private::{create_private_dir, private_file};
pub use scratch::scratch_folder;
