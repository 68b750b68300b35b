//! The five programs, used from outside, against real Chromium, real terminals and real files.

mod architecture;
mod baseline;
mod browser;
mod crew;
mod dashboard;
mod disks;
mod frozen;
mod images;
mod interface;
mod limits;
mod logging;
mod manual;
mod mcp;
mod ourselves;
mod qa;
mod real_app;
mod record;
mod report;
mod secrets;
mod server;
mod support;
mod terminal_live;
mod terminal_probe;
mod terminal_run;
mod users_files;
mod verdicts;
