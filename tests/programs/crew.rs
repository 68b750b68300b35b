//! The dispatcher, with scripted agents and real git, gates and instruments.

mod faults;
mod fences;
mod filters;
mod hazel;
mod landing;
mod pipeline;
mod publishing;
mod set_up;
mod settings;
mod sharing;
mod sign_ins;
mod upgrades;
mod watching;
