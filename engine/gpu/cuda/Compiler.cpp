#include "gpu/cuda/Compiler.h"

#include "core/UserCache.h"
#include "gpu/Source.h"

#include <fmt/core.h>
#include <nvrtc.h>

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <vector>

namespace strata::gpu::cuda {
namespace {

void requireCompiled(nvrtcResult status)
{
    if (status != NVRTC_SUCCESS)
        throw std::runtime_error(fmt::format("NVRTC failed: {}.", nvrtcGetErrorString(status)));
}

void destroy(nvrtcProgram program)
{
    nvrtcDestroyProgram(&program);
}

std::string bytesFrom(nvrtcProgram program, auto getSize, auto get)
{
    std::size_t size = 0;
    requireCompiled(getSize(program, &size));
    std::string bytes(size, '\0');
    requireCompiled(get(program, bytes.data()));
    return bytes;
}

/// NVRTC asks the loader for this library by its bare name, which finds it beside NVRTC only if ldconfig knows that
/// folder. One that is loaded already is found anywhere. If this fails, NVRTC says so itself.
void loadBuiltins()
{
    int major = 0;
    int minor = 0;
    requireCompiled(nvrtcVersion(&major, &minor));
    Dl_info nvrtc{}; // Found by one of its strings, since a function's address may be a stub in the caller.
    if (dladdr(nvrtcGetErrorString(NVRTC_SUCCESS), &nvrtc) != 0)
        dlopen(std::filesystem::path(nvrtc.dli_fname)
                   .replace_filename(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor))
                   .c_str(),
               RTLD_NOW);
}

std::string compile(int architecture)
{
    loadBuiltins();
    nvrtcProgram program = nullptr;
    requireCompiled(nvrtcCreateProgram(&program, kernelSource().c_str(), "kernels.cu", 0, nullptr, nullptr));
    const std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, decltype(&destroy)> owner(program, destroy);
    const std::string target = fmt::format("--gpu-architecture=sm_{}", architecture);
    const std::array options = {target.c_str(), "--ftz=true"};
    if (nvrtcCompileProgram(program, options.size(), options.data()) != NVRTC_SUCCESS)
        throw std::runtime_error(fmt::format("NVRTC cannot compile Strata's kernels: {}",
                                             bytesFrom(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str()));
    return bytesFrom(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
}

} // namespace

std::string compilerVersion()
{
    int major = 0;
    int minor = 0;
    requireCompiled(nvrtcVersion(&major, &minor));
    return fmt::format("NVRTC {}.{}", major, minor);
}

bool canCompileFor(int architecture)
{
    int count = 0;
    requireCompiled(nvrtcGetNumSupportedArchs(&count));
    std::vector<int> known(count);
    requireCompiled(nvrtcGetSupportedArchs(known.data()));
    return std::ranges::find(known, architecture) != known.end();
}

std::string compiledKernels(int architecture)
{
    static std::mutex mutex; // The first replica compiles for all.
    const std::scoped_lock lock(mutex);
    const std::string key = fmt::format("sm_{}, {}, {}", architecture, compilerVersion(), kernelVersion());
    if (std::optional<std::string> cached = recallCached("kernels", key))
        return std::move(*cached);
    std::string code = compile(architecture);
    keepCached("kernels", key, code);
    return code;
}

} // namespace strata::gpu::cuda
