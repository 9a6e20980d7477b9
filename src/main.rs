fn main() -> std::process::ExitCode {
    tutti::main()
}
