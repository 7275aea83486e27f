//! Every view of a run, with its wording under snapshot.

mod hostile_text;
mod runs;
mod views;
