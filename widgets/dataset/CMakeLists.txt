find_package(Qt6 REQUIRED GLOBAL COMPONENTS Network)

strata_library(dataset
    SOURCES
        CheckPanel.cpp
        ClassTable.cpp
        DataPage.cpp
        DataSettings.cpp
        Downloader.cpp
        GetDataPanel.cpp
        OpenData.cpp
        SamplePanel.cpp
        SettingsList.cpp
        SourceEditor.cpp
        Tiles.cpp
    PUBLIC strata::data strata::samples strata::session
    PRIVATE Qt6::Network)
