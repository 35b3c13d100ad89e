#pragma once

#include <CLI/CLI.hpp>

#include "base/version.hpp"
#include "config/built_ins.hpp"

/// The manual page and the shells' completions, both made from the commands and flags as they are declared. It is a
/// header for the same reason as remote_flags.hpp.
namespace mishap::cli {

inline std::vector<const CLI::App*> listed_commands(const CLI::App& parent) {
  return parent.get_subcommands([](const CLI::App* child) { return !child->get_group().empty(); });
}

inline std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\n' ? "\n\\&" : std::string(1, c);
  return escaped;
}

inline std::string manual_section(const CLI::App& command, const std::string& path) {
  std::string text = fmt::format(".SS {}\n{}.\n", roff(path), roff(command.get_description()));
  for (const CLI::Option* option :
       command.get_options([&](const CLI::Option* one) { return one != command.get_help_ptr(); })) {
    const std::string value =
        option->get_expected_max() > 0 && option->nonpositional() ? " " + option->get_type_name() : "";
    text += fmt::format(".TP\n.B {}\n{}\n", roff(option->get_name(/*positional=*/false, /*all_options=*/true) + value),
                        roff(option->get_description()));
  }
  if (!command.get_footer().empty()) text += fmt::format(".PP\n.nf\n{}\n.fi\n", roff(command.get_footer()));
  for (const CLI::App* child : listed_commands(command)) text += manual_section(*child, path + " " + child->get_name());
  return text;
}

inline std::string manual_page(const CLI::App& app) {
  std::string text = fmt::format(
      ".TH MISHAP 1 \"\" \"mishap {}\"\n.SH NAME\nmishap \\- fault injector\n.SH SYNOPSIS\n.B mishap\n.I "
      "command\n[flags]\n.SH DESCRIPTION\n{}\n.SH COMMANDS\n",
      version(), roff(app.get_description()));
  for (const CLI::App* command : listed_commands(app))
    text += manual_section(*command, "mishap " + command->get_name());
  return text +
         ".SH ENVIRONMENT\n.TP\n.B MISHAP_HOME\nThe state folder of serve.\n.TP\n.B MISHAP_API, MISHAP_TOKEN\nThe "
         "server that the other commands talk to.\n.SH SEE ALSO\nThe full manual is in share/doc/mishap.\n";
}

/// What may follow the `words`, a line for each. Nothing means the name of a file.
inline std::string completions(const CLI::App& app, std::span<const std::string> words) {
  const CLI::App* command = &app;
  for (const std::string& word : words) {
    if (word == "--") return "";
    for (const CLI::App* child : listed_commands(*command)) command = child->get_name() == word ? child : command;
  }
  const std::string last = words.empty() ? "" : words.back();
  std::string text;
  if (last == "--scenario" || last == "--template" || last == "templates") {
    for (const config::BuiltIn& built_in : config::built_ins()) text.append(built_in.slug) += '\n';
    return text;
  }
  if (last == "completion") return "bash\nfish\nzsh\n";
  const CLI::Option* pending = last.starts_with('-') ? command->get_option_no_throw(last) : nullptr;
  if (pending != nullptr && pending->get_expected_min() > 0) return "";
  for (const CLI::App* child : listed_commands(*command)) text += child->get_name() + "\n";
  for (const CLI::Option* option : command->get_options()) {
    for (const std::string& name : option->get_lnames()) text += "--" + name + "\n";
  }
  return text;
}

/// Each asks the program itself, so it never goes out of date.
inline std::string_view completion_script(const std::string& shell) {
  if (shell == "bash")
    return R"sh(_mishap() {
  mapfile -t COMPREPLY < <(compgen -W "$(mishap __complete "${COMP_WORDS[@]:1:COMP_CWORD-1}")" -- "${COMP_WORDS[COMP_CWORD]}")
}
complete -o default -F _mishap mishap
)sh";
  if (shell == "zsh")
    return R"sh(#compdef mishap
_mishap() { compadd -- ${(f)"$(mishap __complete "${(@)words[2,CURRENT-1]}")"} || _files }
if [[ $funcstack[1] == _mishap ]]; then _mishap; else compdef _mishap mishap; fi
)sh";
  if (shell == "fish") return "complete -c mishap -a '(mishap __complete (commandline -opc)[2..])'\n";
  throw UsageError(unknown_name("shell", shell, std::to_array<std::string_view>({"bash", "fish", "zsh"})));
}

}  // namespace mishap::cli
