#include "cli/Command.h"
#include "cli/Terminal.h"
#include "compute/GpuSetup.h"
#include "core/Error.h"
#include "core/Parsing.h"
#include "core/Text.h"
#include "parallel/MpiJob.h"
#include "runs/store/Failure.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <cstdio>

namespace strata::cli {
namespace {

std::string checkCount(const std::string& text)
{
    const bool sound = parseNumber<int>(text).value_or(0) >= 1;
    return sound ? "" : fmt::format("must be a whole number from 1, not \"{}\"", text);
}

void declare(CLI::App& parser, const Option& option)
{
    if (option.takes == Option::Takes::Nothing) {
        parser.add_flag(option.name, option.help)->disable_flag_override();
        return;
    }
    const bool positional = !option.name.starts_with('-');
    CLI::Option* declared = parser.add_option(option.name)->description(option.help)->type_name(option.valueName);
    declared->required(positional || option.required)->default_str(option.initial);
    if (option.takes == Option::Takes::Texts)
        declared->expected(1, -1)->allow_extra_args(positional)->take_all();
    if (option.takes == Option::Takes::Count)
        declared->check(checkCount);
    if (!option.choices.empty()) {
        declared->check(CLI::IsMember(option.choices).description(""))->default_str(option.choices.front());
        declared->type_name(fmt::format("{{{}}}", fmt::join(option.choices, ",")));
    }
}

Arguments argumentsOf(const CLI::App& parser, const Command& command)
{
    std::map<std::string, std::vector<std::string>> values;
    for (const Option& option : command.options) {
        const CLI::Option* parsed = parser.get_option(option.name);
        values[option.name] = parsed->results();
        if (parsed->empty() && !parsed->get_default_str().empty() && option.takes != Option::Takes::Nothing)
            values[option.name] = {parsed->get_default_str()};
    }
    return Arguments(std::move(values));
}

/// A mistyped word is told first: what then seems to be missing usually follows from it.
void rejectUnknownWords(const CLI::App& program, const std::vector<Command>& commands)
{
    std::vector<std::string> known;
    known.reserve(commands.size());
    for (const Command& command : commands)
        known.push_back(command.name);
    if (const auto extra = program.remaining(); !extra.empty())
        throw InputError("\"{}\" is not a command. {}", extra.front(), suggestion(extra.front(), known));

    for (const CLI::App* parser : program.get_subcommands()) {
        known.clear();
        for (const CLI::Option* option : parser->get_options([](const auto* each) { return each->nonpositional(); }))
            known.push_back(option->get_name());
        for (const std::string& word : parser->remaining()) {
            if (word.starts_with('-') && word != "--")
                throw InputError("{} has no option {}. {}", parser->get_name(), word, suggestion(word, known));
        }
    }
}

int parseAndRun(int argc, char** argv)
{
    const std::vector<Command> commands = allCommands();
    CLI::App program("Strata builds, trains and uses neural networks.", "strata-cli");
    program.set_version_flag("--version", "strata-cli " STRATA_VERSION);
    program.get_formatter()->label("SUBCOMMAND", "COMMAND");
    program.get_formatter()->label("Positionals", "Arguments");
    program.require_subcommand(0, 1);
    for (const Command& command : commands) {
        CLI::App* parser = program.add_subcommand(command.name, command.help)->group("Commands");
        for (const Option& option : command.options)
            declare(*parser, option);
    }

    try {
        program.parse(argc, argv);
    } catch (const CLI::Success& helpOrVersion) {
        return program.exit(helpOrVersion);
    } catch (const CLI::ParseError& error) {
        rejectUnknownWords(program, commands);
        throw InputError("{}. See --help.", error.what());
    }
    for (const Command& command : commands) {
        if (!program.got_subcommand(command.name))
            continue;
        const auto run = [&] { return command.run(argumentsOf(*program.get_subcommand(command.name), command)); };
        return command.spansProcesses ? MpiJob::run(run) : run();
    }
    fmt::print(stderr, "{}", program.help());
    return BadInput;
}

} // namespace
} // namespace strata::cli

int main(int argc, char** argv)
{
    using namespace strata;
    enableMesaDevices();
    try {
        const int status = cli::parseAndRun(argc, argv);
        if (std::fflush(stdout) != 0)
            throw std::system_error(errno, std::generic_category(), "The output cannot be written");
        return status;
    } catch (const InputError& error) {
        cli::tell(RunMessage::Level::Error, error.what());
        return cli::BadInput;
    } catch (const std::exception& error) {
        cli::tell(RunMessage::Level::Error, describeFailure(error));
        return cli::FailedWhileRunning;
    }
}
