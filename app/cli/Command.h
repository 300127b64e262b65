#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

/// A command says what it takes as plain values, so that only main.cpp pays for compiling CLI11.
namespace strata::cli {

/// The exit statuses. A run that a signal stopped gives Signalled plus the signal's number.
enum Exit : int { Done = 0, FailedWhileRunning = 1, BadInput = 2, Diverged = 3, Signalled = 128 };

struct Option {
    enum class Takes { Nothing, Text, Texts, Count };

    /// "--out", or in capitals an argument that goes by its position: "FILE". Those are required.
    std::string name;
    std::string help;
    Takes takes = Takes::Text;
    /// What the help calls the value of a named option: "RUN".
    std::string valueName;
    /// If there are any, the first is the default.
    std::vector<std::string> choices;
    /// The default of an option without choices.
    std::string initial;
    bool required = false;
};

/// What the user gave, by Option::name, with defaults filled in. Asking for another name is a std::out_of_range.
class Arguments {
public:
    explicit Arguments(std::map<std::string, std::vector<std::string>> values) : m_values(std::move(values)) {}

    const std::vector<std::string>& texts(const std::string& name) const { return m_values.at(name); }
    bool has(const std::string& name) const { return !texts(name).empty(); }
    const std::string& text(const std::string& name) const { return texts(name).at(0); }
    /// At least 1.
    std::optional<int> count(const std::string& name) const
    {
        return has(name) ? std::optional(std::stoi(text(name))) : std::nullopt;
    }

private:
    std::map<std::string, std::vector<std::string>> m_values;
};

struct Command {
    std::string name;
    std::string help;
    std::vector<Option> options;
    /// Prints results on standard output and all else on standard error, and returns the exit status.
    /// It may throw: an InputError exits with BadInput, and any other exception with FailedWhileRunning.
    int (*run)(const Arguments&) = nullptr;
    /// Under mpirun, only the first process runs it, and the others become replicas of what it trains.
    bool spansProcesses = false;
};

Command suggestCommand();
Command summaryCommand();
Command diffCommand();
Command checkCommand();
Command samplesCommand();
Command trainCommand();
Command resumeCommand();
Command forkCommand();
Command steerCommand();
Command rateTestCommand();
Command sweepCommand();
Command evaluateCommand();
Command predictCommand();
Command exportCommand();
Command importCommand();
Command devicesCommand();

/// In the order of the help, the manual page and the shells' completions.
std::vector<Command> allCommands();

} // namespace strata::cli
