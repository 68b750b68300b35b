//! The dispatcher, with scripted agents and real git, gates and instruments.

mod code_checks;
mod faults;
mod fences;
mod filters;
mod git;
mod hazel;
mod landing;
mod passes;
mod pipeline;
mod publishing;
mod set_up;
mod settings;
mod sharing;
mod sign_ins;
mod upgrades;
mod watching;
