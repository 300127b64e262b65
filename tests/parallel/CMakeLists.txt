strata_test(ReplicasTest LINKS strata::parallel strata::made-up)

find_package(Qt6 REQUIRED COMPONENTS Gui)
strata_test(ProcessesTest LINKS strata::made-up strata::program strata::runs Qt6::Gui)
# It takes the kernels that OpenClTest has compiled.
set_tests_properties(ProcessesTest PROPERTIES DEPENDS OpenClTest)
set_property(TEST ProcessesTest APPEND PROPERTY ENVIRONMENT
    XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/gpu/cache POCL_WORK_GROUP_SPECIALIZATION=0)
