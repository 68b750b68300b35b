mod launcher;

fn main() -> std::process::ExitCode {
    launcher::start_crew(&[])
}
