#include "cli/Terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

#include <cstdio>
#include <cstdlib>

namespace strata::cli {
namespace {

constexpr char32_t replacement = 0xFFFD;

/// Calls `visit` with each code point and its bytes. A byte that is not UTF-8 counts as a control character.
template <typename Visit>
void forEachCharacter(std::string_view text, Visit visit)
{
    while (!text.empty()) {
        utf8proc_int32_t point = 0;
        const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                             static_cast<utf8proc_ssize_t>(text.size()), &point);
        const bool control = length < 1 || utf8proc_category(point) == UTF8PROC_CATEGORY_CC;
        visit(control ? static_cast<utf8proc_int32_t>(replacement) : point,
              control ? std::string_view("\uFFFD") : text.substr(0, length));
        text.remove_prefix(length < 1 ? 1 : length);
    }
}

} // namespace

std::string printable(std::string_view text)
{
    std::string shown;
    forEachCharacter(text, [&](int, std::string_view bytes) { shown += bytes; });
    return shown;
}

int displayWidth(std::string_view text)
{
    int width = 0;
    forEachCharacter(text, [&](int point, std::string_view) { width += utf8proc_charwidth(point); });
    return width;
}

void writeError(std::string_view text)
{
    std::fwrite(text.data(), 1, text.size(), stderr);
}

void tell(RunMessage::Level level, std::string_view text)
{
    std::string lines = level == RunMessage::Level::Error ? "error: " : "";
    if (level == RunMessage::Level::Warning)
        lines = "warning: ";
    for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
        lines += printable(text.substr(0, end)) + "\n  ";
        text.remove_prefix(end + 1);
    }
    writeError(lines + printable(text) + '\n');
}

std::optional<int> terminalColumns()
{
    const char* terminal = std::getenv("TERM");
    winsize size{};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || (terminal != nullptr && std::string_view(terminal) == "dumb"))
        return std::nullopt;
    return size.ws_col > 0 ? size.ws_col : 80;
}

} // namespace strata::cli
