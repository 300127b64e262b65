strata_library(editor
    SOURCES
        Diagram.cpp
        DiagramPainter.cpp
        Folding.cpp
        Inspector.cpp
        LayerActions.cpp
        LayerPalette.cpp
        ModelPage.cpp
        ParameterModel.cpp
        ParameterTable.cpp
        StackModel.cpp
        StackView.cpp
        StartingWeights.cpp
        TemplateGallery.cpp
        TotalsBar.cpp
    PUBLIC strata::session strata::network
    PRIVATE Qt6::Svg strata::runs)
