find_package(Qt6 REQUIRED COMPONENTS Gui)

# Tests that run the real program link to this.
strata_library(program SOURCES Program.cpp PUBLIC strata::support)
target_compile_definitions(strata-program PRIVATE STRATA_CLI="$<TARGET_FILE:strata-cli>")
add_dependencies(strata-program strata-cli)

strata_test(CliTest LINKS strata::exchange strata::program strata::runs Qt6::Gui)
strata_test(LeakTest LINKS strata::program strata::runs)
strata_test(OverwritingTest LINKS strata::program)
strata_test(SurvivalTest LINKS strata::exchange strata::program strata::runs)
