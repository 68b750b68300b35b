fn main() -> std::process::ExitCode {
    crew_cli::term_act()
}
