// These take the place of oneDNN's own functions in a test's program. The backend then finds a processor with bf16,
// and oneDNN, which still knows which instructions there are, gives it its plain reference kernels for that type.

#include "PretendedBf16.h"

#include <dnnl.hpp>

#include <dlfcn.h>

#include <cstring>

namespace {

bool oneDnnAsked = false;

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
dnnl_cpu_isa_t dnnl_get_effective_cpu_isa()
{
    return dnnl_cpu_isa_avx512_core_bf16;
}

#if DNNL_VERSION_MAJOR == 2
namespace dnnl::impl::cpu::platform {

bool has_data_type_support(dnnl_data_type_t /*type*/)
{
    oneDnnAsked = true;
    return true;
}

} // namespace dnnl::impl::cpu::platform

/// Passes over the kernels that are built on gemm, which look for the instructions only when they run.
dnnl_status_t dnnl_primitive_desc_iterator_create(dnnl_primitive_desc_iterator_t* iterator,
                                                  const_dnnl_op_desc_t operation,
                                                  const_dnnl_primitive_attr_t attributes, dnnl_engine_t engine,
                                                  const_dnnl_primitive_desc_t hint)
{
    const auto original = reinterpret_cast<decltype(&dnnl_primitive_desc_iterator_create)>(
        dlsym(RTLD_NEXT, "dnnl_primitive_desc_iterator_create"));
    dnnl_status_t status = original(iterator, operation, attributes, engine, hint);
    for (; status == dnnl_success; status = dnnl_primitive_desc_iterator_next(*iterator)) {
        dnnl::primitive_desc_base offered;
        offered.reset(dnnl_primitive_desc_iterator_fetch(*iterator));
        if (!std::strstr(offered.impl_info_str(), "gemm"))
            break;
    }
    return status;
}
#endif
// NOLINTEND(readability-identifier-naming)

bool strata::test::oneDnnBelievesInBf16()
{
#if DNNL_VERSION_MAJOR == 2
    const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
    const dnnl::memory::desc values({2, 2}, dnnl::memory::data_type::bf16, dnnl::memory::format_tag::ab);
    const dnnl::matmul::primitive_desc asking({values, values, values}, engine, true);
#endif
    return oneDnnAsked;
}
