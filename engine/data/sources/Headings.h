#pragma once

#include <optional>
#include <string_view>

/// What a column's heading alone says of it.
namespace strata::data {

/// Of a heading that names a patient, a subject or a scan: the lower, the larger its groups.
std::optional<int> groupRankOf(std::string_view heading);

/// "id", "PassengerId", "customer_id", "uuid", "Unnamed: 0".
bool namesId(std::string_view heading);

/// "No.", "row", "sample": an id if no value comes twice, but perhaps a measurement.
bool mayNameId(std::string_view heading);

} // namespace strata::data
