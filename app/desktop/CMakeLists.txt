set(CMAKE_AUTOMOC ON)

strata_library(desktop
    SOURCES
        Closing.cpp DeviceMenu.cpp ExchangeCommands.cpp FileCommands.cpp MainWindow.cpp Menus.cpp Opening.cpp
        Preferences.cpp RunCommands.cpp StartPage.cpp StatusLine.cpp UnsavedEdits.cpp
    PUBLIC strata::comparing strata::dataset strata::editor strata::monitor
    PRIVATE strata::inspect strata::onnx strata::report)

add_executable(strata main.cpp)
target_link_libraries(strata PRIVATE strata::desktop)
target_compile_definitions(strata PRIVATE STRATA_VERSION="${PROJECT_VERSION}")
