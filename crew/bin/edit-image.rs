fn main() -> std::process::ExitCode {
    crew_cli::edit_image()
}
