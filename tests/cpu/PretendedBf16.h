#pragma once

namespace strata::test {

/// False for a build of oneDNN whose functions cannot be replaced.
bool oneDnnBelievesInBf16();

} // namespace strata::test
