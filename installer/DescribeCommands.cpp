#include "cli/Command.h"
#include "core/Error.h"
#include "core/Files.h"

#include <fmt/format.h>

// Fills in the manual page and the shells' completions from the commands' own definitions.
namespace strata::cli {
namespace {

using Takes = Option::Takes;

std::string replaced(std::string text, std::string_view from, std::string_view to)
{
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

bool isNamed(const Option& option)
{
    return option.name.starts_with('-');
}

std::string valueName(const Option& option)
{
    if (!option.choices.empty())
        return fmt::format("{}", fmt::join(option.choices, "|"));
    return isNamed(option) ? option.valueName : option.name;
}

/// The words to offer as an option's value, if it is no path.
std::optional<std::string> wordsFor(const Option& option)
{
    if (!option.choices.empty())
        return fmt::format("{}", fmt::join(option.choices, " "));
    for (const char* path : {"FILE", "RUN", "DIR", "OUT", "WEIGHTS"}) {
        if (option.valueName.starts_with(path))
            return std::nullopt;
    }
    return isNamed(option) ? std::optional(option.initial) : std::nullopt;
}

bool takesFolder(const Option& option)
{
    return valueName(option) == "RUN" || valueName(option) == "DIR";
}

std::string roff(const std::string& text)
{
    return "\\&" + replaced(replaced(replaced(text, "\\", "\\e"), "-", "\\-"), "`", "\"");
}

std::string forManual(const Command& command)
{
    std::string usage;
    std::string entries;
    for (const Option& option : command.options) {
        std::string form = isNamed(option) ? fmt::format("\\fB{}\\fR", roff(option.name)) : "";
        if (option.takes != Takes::Nothing)
            form += fmt::format("{}\\fI{}\\fR", isNamed(option) ? " " : "", roff(valueName(option)));
        if (!isNamed(option) && option.takes == Takes::Texts)
            form += "...";
        if (!isNamed(option) || option.required)
            usage += ' ' + form;
        const std::string& initial = option.choices.empty() ? option.initial : option.choices.front();
        entries += fmt::format(".TP\n{}\n{}.{}\n", form, roff(option.help),
                               initial.empty() ? "" : fmt::format(" By default {}.", roff(initial)));
    }
    return fmt::format(".SS {}{}\n{}.\n{}", roff(command.name), usage, roff(command.help), entries);
}

std::string forBash(const Command& command)
{
    std::string names = "--help";
    std::string values;
    for (const Option& option : command.options) {
        if (!isNamed(option))
            continue;
        names += ' ' + option.name;
        if (const std::optional<std::string> words = wordsFor(option); option.takes != Takes::Nothing)
            values += fmt::format(" [{}]='{}'", option.name, words.value_or(takesFolder(option) ? "/" : "*"));
    }
    return fmt::format("    {}) options='{}' values=({}) ;;\n", command.name, names, values);
}

std::string forFish(const Command& command)
{
    const auto quote = [](const std::string& text) { return replaced(replaced(text, "\\", "\\\\"), "'", "\\'"); };
    std::string lines = fmt::format("complete -c strata-cli -n __fish_use_subcommand -f -a {} -d '{}'\n", command.name,
                                    quote(command.help));
    for (const Option& option : command.options) {
        if (!isNamed(option))
            continue;
        const std::optional<std::string> words =
            takesFolder(option) ? "(__fish_complete_directories)" : wordsFor(option);
        const std::string value = words ? fmt::format(" -x -a '{}'", *words) : " -r";
        lines +=
            fmt::format("complete -c strata-cli -n '__fish_seen_subcommand_from {}' -l {} -d '{}'{}\n", command.name,
                        option.name.substr(2), quote(option.help), option.takes == Takes::Nothing ? "" : value);
    }
    return lines;
}

std::string forZsh(const Command& command)
{
    const auto quote = [](const std::string& text) {
        return replaced(replaced(replaced(text, "'", "'\\''"), "]", "\\]"), ":", "\\:");
    };
    std::string specifications;
    for (const Option& option : command.options) {
        std::string line = option.takes == Takes::Texts ? "*" : "";
        if (isNamed(option))
            line += fmt::format("{}[{}]", option.name, quote(option.help));
        const std::optional<std::string> words = wordsFor(option);
        const std::string paths = takesFolder(option) ? "_files -/" : "_files";
        if (option.takes != Takes::Nothing)
            line += fmt::format(":{}:{}", quote(valueName(option)), words ? '(' + *words + ')' : paths);
        specifications += fmt::format(" \\\n    '{}'", line);
    }
    return fmt::format("_strata_cli_command {} '{}'{}\n", command.name, quote(command.help), specifications);
}

void describe(const std::filesystem::path& form, const std::filesystem::path& file)
{
    const std::map<std::filesystem::path, std::string (*)(const Command&)> writers{
        {".1", forManual}, {".bash", forBash}, {".fish", forFish}, {".zsh", forZsh}};
    std::string commands;
    std::vector<std::string> names;
    for (const Command& command : allCommands()) {
        commands += writers.at(file.extension())(command);
        names.push_back(command.name);
    }
    const std::string text = replaced(readFile(form), "@NAMES@", fmt::format("{}", fmt::join(names, " ")));
    writeFileAtomically(file, replaced(text, "@COMMANDS@\n", commands));
}

} // namespace
} // namespace strata::cli

int main(int argc, char** argv)
try {
    if (argc != 3)
        throw strata::InputError("Usage: describe-commands FORM FILE");
    strata::cli::describe(argv[1], argv[2]);
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
