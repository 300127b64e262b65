#pragma once

#include "experiment/Experiment.h"

#include <QWidget>

namespace strata {

/// A card for each template, with what it is for and its size, and one for an empty experiment.
/// It can be a page or the body of a dialog.
class TemplateGallery : public QWidget {
    Q_OBJECT

public:
    /// Offers every .json file in `folder`.
    explicit TemplateGallery(QWidget* parent = nullptr, const QString& folder = QStringLiteral(":/templates"));

signals:
    /// Ready for Document::reset().
    void chosen(const strata::Experiment& experiment);
};

} // namespace strata
