precompile_headers(window-tests Qt6::Network Qt6::Test Qt6::Widgets)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
strata_tests(window-tests
    SOURCES ${sources}
    LINKS strata::desktop strata::inspect strata::models strata::queue strata::report strata::runtable strata::snapshots strata::monitor strata::viewer
        strata::predict Qt6::Network Qt6::Svg)
