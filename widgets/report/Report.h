#pragma once

#include "layers/Catalogue.h"
#include "report/Pages.h"
#include "report/ReportFacts.h"

namespace strata {

/// One run as a PDF: its results, findings, curves, stack, parameters and settings.
class Report {
    Q_DECLARE_TR_FUNCTIONS(Report)

public:
    /// Draws the charts, which only the window's thread may do, and is quick.
    explicit Report(std::shared_ptr<const ReportFacts> facts);

    /// Slow, and any thread may call it. Throws std::system_error.
    void write(const std::filesystem::path& file) const;

private:
    void addOpening(Pages& pages) const;
    void addResults(Pages& pages) const;
    void addMessages(Pages& pages) const;
    void addCurves(Pages& pages) const;
    void addScores(Pages& pages) const;
    void addMistakes(Pages& pages) const;
    void addModel(Pages& pages) const;
    void addSettings(Pages& pages) const;

    std::shared_ptr<const ReportFacts> m_facts;
    /// The light theme's, whatever the window has.
    Colours m_colours;
    std::map<LayerFamily, QColor> m_familyColours;
    std::vector<Pages::Figure> m_curves;
    /// The confusion matrix and the ROC.
    std::vector<Pages::Figure> m_results;
    /// Only a U-Net has one.
    std::optional<Pages::Figure> m_diagram;
};

} // namespace strata
