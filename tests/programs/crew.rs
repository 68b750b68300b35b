//! The dispatcher, with scripted agents and real git, gates and instruments.

mod faults;
mod fences;
mod hazel;
mod landing;
mod pipeline;
mod publishing;
mod settings;
mod sharing;
mod upgrades;
mod watching;
