mod backup;
mod documents;
mod faults;
mod library;
mod materials;

use super::testing::{Desk, sound};
