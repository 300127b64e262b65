#include "diff/Listing.h"

#include "core/Error.h"
#include "core/Parsing.h"
#include "core/Text.h"
#include "diff/ListingReaders.h"

#include <algorithm>

namespace strata {
namespace listing {
namespace {

// With these, no sum over a listing can overflow.
constexpr std::size_t maxLines = 100'000;
constexpr std::int64_t maxCount = 10'000'000'000'000;

void replaceAll(std::string& text, std::string_view from, std::string_view to)
{
    std::string replaced;
    std::size_t start = 0;
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, start)) {
        replaced.append(text, start, at - start).append(to);
        start = at + from.size();
    }
    text = replaced.append(text, start);
}

/// A printed Python list has many variables in a line. Each becomes a Line of its own, with that line's number.
std::vector<Line> linesOf(std::string text)
{
    replaceAll(text, "\u00a0", " "); // A browser copies runs of spaces as no-break spaces.
    replaceAll(text, "\t", "  ");
    replaceAll(text, "<tf.Variable", "\t<tf.Variable");
    replaceAll(text, "('", "\t('");
    std::vector<Line> lines;
    int number = 1;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find_first_of("\n\t", start), text.size());
        const std::string line = trimmed(std::string_view(text).substr(start, end - start));
        if (!line.empty())
            lines.push_back({number, line.starts_with('#') ? trimmed(line.substr(1)) : line});
        number += text[end] == '\n' ? 1 : 0;
        if (lines.size() > maxLines)
            throw InputError("The listing has more than {} lines, which is the limit.", formatCount(maxLines));
    }
    return lines;
}

} // namespace

void Line::reject(std::string_view cause) const
{
    std::string quoted = text;
    for (std::size_t length = 0; length != quoted.size();) {
        length = quoted.size();
        replaceAll(quoted, "  ", " ");
    }
    std::size_t end = std::min<std::size_t>(quoted.size(), 100);
    while (end < quoted.size() && (quoted[end] & 0xc0) == 0x80) // Not within a UTF-8 character.
        ++end;
    throw InputError("Line {}, \"{}{}\": {}", number, quoted.substr(0, end), end < quoted.size() ? "…" : "", cause);
}

std::int64_t Line::count(std::string_view digits) const
{
    std::string plain(digits);
    std::erase(plain, ',');
    const std::int64_t value = parseNumber<std::int64_t>(plain).value_or(-1);
    if (value < 0 || value > maxCount)
        reject(fmt::format("\"{}\" is not a count that can be read.", digits));
    return value;
}

Shape Line::shape(std::string_view sizes) const
{
    Shape shape;
    double values = 1;
    for (std::size_t start = 0, end = 0; start < sizes.size(); start = end + 1) {
        end = std::min(sizes.find_first_of(",x", start), sizes.size());
        const std::int64_t size = count(trimmed(sizes.substr(start, end - start)));
        values *= static_cast<double>(size);
        if (size > std::numeric_limits<int>::max() || values > maxCount)
            reject("No tensor is as large as this one.");
        shape.push_back(static_cast<int>(size));
    }
    return shape;
}

void Line::requireTotal(const Listing& listing, std::string_view digits) const
{
    if (count(digits) != listing.total())
        reject(fmt::format("The lines above add up to {}, not to this total. Paste the whole listing, as it was "
                           "printed.",
                           formatCount(listing.total())));
}

std::string trimmed(std::string_view text)
{
    return std::string(withoutBlanks(text));
}

std::string lowerCase(std::string text)
{
    for (char& letter : text)
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return text;
}

} // namespace listing

std::int64_t Listing::total() const
{
    std::int64_t sum = 0;
    for (const ListedLayer& layer : layers)
        sum += layer.parameters;
    for (const ListedExtra& extra : extras)
        sum += extra.values;
    return sum;
}

Listing readListing(std::string_view text)
{
    const std::vector<listing::Line> lines = listing::linesOf(std::string(text));
    for (const auto read : {listing::readSummary, listing::readVariables}) {
        if (std::optional<Listing> found = read(lines))
            return std::move(*found);
    }
    throw InputError("This is no listing that Strata can read. It reads the table from Keras's model.summary() or "
                     "from torchinfo, with its heading and its total, and the variables that TensorFlow 1 or "
                     "TensorLayer prints, each with its name and shape.");
}

} // namespace strata
