#include "core/Module.h"

#include <fmt/core.h>

#include <dlfcn.h>

#include <stdexcept>

namespace strata {
namespace {

void* openModule(const std::string& module)
{
    // A bare name is searched for along the program's run path.
    return dlopen(fmt::format("libstrata-{}.so", module).c_str(), RTLD_NOW | RTLD_LOCAL);
}

} // namespace

bool canLoadModule(const std::string& module)
{
    return openModule(module) != nullptr;
}

void* moduleSymbol(const std::string& module, const char* symbol)
{
    void* library = openModule(module);
    void* address = library ? dlsym(library, symbol) : nullptr;
    if (!address)
        throw std::runtime_error(fmt::format("Strata's module \"{}\" cannot be loaded: {}", module, dlerror()));
    return address;
}

} // namespace strata
