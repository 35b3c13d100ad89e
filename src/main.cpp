#include "cli/cli.hpp"

int main(int argc, char** argv) { return mishap::cli::main(argv[0], {argv + 1, argv + argc}); }
