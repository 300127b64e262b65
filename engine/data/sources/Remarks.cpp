#include "data/sources/Remarks.h"

#include "core/Text.h"
#include "data/formats/Unicode.h"

#include <fmt/core.h>

#include <algorithm>

namespace strata::data {

constexpr std::size_t itemsListed = 25;
constexpr std::string_view leftOutEnding = " are left out";

Remarks::Entry& Remarks::entry(Severity severity, const std::string& heading)
{
    const auto found = std::ranges::find(m_entries, heading, &Entry::heading);
    return found != m_entries.end() ? *found : m_entries.emplace_back(Entry{severity, heading});
}

void Remarks::add(Severity severity, const std::string& message)
{
    entry(severity, message);
}

void Remarks::list(Severity severity, const std::string& heading, std::string item)
{
    Entry& listed = entry(severity, heading);
    if (listed.items.size() < itemsListed)
        listed.items.push_back(std::move(item));
    ++listed.count;
}

void Remarks::leaveOut(std::string_view what, std::string item)
{
    list(Severity::Warning, std::string(what).append(leftOutEnding), std::move(item));
}

std::string Remarks::Entry::message() const
{
    std::string text = heading;
    if (count > 0)
        text += count > 1 ? fmt::format(" ({}):", formatCount(count)) : ":";
    for (const std::string& item : items)
        text += "\n  " + item;
    if (count > std::ssize(items))
        text += fmt::format("\n  and {} more", formatCount(count - std::ssize(items)));
    return printable(text);
}

std::vector<Finding> Remarks::findings() const
{
    std::vector<Finding> findings;
    findings.reserve(m_entries.size());
    for (const Entry& made : m_entries)
        findings.push_back({made.severity, made.message()});
    std::ranges::stable_sort(findings, {}, &Finding::severity);
    return findings;
}

std::vector<std::string> Remarks::leftOut() const
{
    std::vector<std::string> messages;
    for (const Entry& made : m_entries) {
        if (made.heading.ends_with(leftOutEnding))
            messages.push_back(made.message());
    }
    return messages;
}

} // namespace strata::data
