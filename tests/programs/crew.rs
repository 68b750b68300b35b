//! The dispatcher, with scripted agents and real git, gates and instruments.

mod faults;
mod fences;
mod hazel;
mod landing;
mod pipeline;
mod settings;
