fn main() -> std::process::ExitCode {
    chicane::cli::main()
}
