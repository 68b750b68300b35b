fn main() -> std::process::ExitCode {
    crew_cli::see_act()
}
