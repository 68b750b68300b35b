//! The five programs, used from outside, against real Chromium, real terminals and real files.

mod architecture;
mod browser;
mod qa;
mod record;
mod support;
mod terminal_live;
mod terminal_probe;
mod terminal_run;
