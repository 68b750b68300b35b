fn main() -> std::process::ExitCode {
    crew_cli::serve_artifact()
}
