fn main() -> std::process::ExitCode {
    chicane::driver::external::serve_as_worker();
    chicane::cli::main()
}
