#pragma once

#include <string>

/// Marks a function that moduleFunction() can find.
#define STRATA_MODULE_EXPORT extern "C" __attribute__((visibility("default")))

namespace strata {

/// Loads the module, for good, if it is there with all that it links to.
bool canLoadModule(const std::string& module);

/// Loads the module, for good, and finds `symbol` in it. Throws std::runtime_error with the loader's reason.
void* moduleSymbol(const std::string& module, const char* symbol);

/// `module` is the name given to strata_module() in CMake.
template <typename Function>
Function* moduleFunction(const std::string& module, const char* symbol)
{
    return reinterpret_cast<Function*>(moduleSymbol(module, symbol));
}

} // namespace strata
