fn main() -> std::process::ExitCode {
    chicane::external::serve_as_worker();
    chicane::cli::main()
}
