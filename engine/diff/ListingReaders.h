#pragma once

#include "diff/Listing.h"

#include <span>

/// The parts of readListing().
namespace strata::listing {

struct Line {
    int number = 0;
    /// Trimmed, and without the "#" of a comment.
    std::string text;

    /// Throws an InputError that names and quotes the line.
    [[noreturn]] void reject(std::string_view cause) const;
    /// "1,234"
    std::int64_t count(std::string_view digits) const;
    /// The sizes in "5, 5, 1, 32" or "5x5x1x32".
    Shape shape(std::string_view sizes) const;
    /// Rejects the line unless the listing adds up to the total that it states.
    void requireTotal(const Listing& listing, std::string_view digits) const;
};

std::string trimmed(std::string_view text);
std::string lowerCase(std::string text);

/// Each gives none if the lines hold nothing of its kind.
std::optional<Listing> readSummary(std::span<const Line> lines);
std::optional<Listing> readVariables(std::span<const Line> lines);

} // namespace strata::listing
