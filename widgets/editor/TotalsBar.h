#pragma once

#include <QWidget>

#include <array>

namespace strata {

class Document;
class PlainLabel;

/// The model's parameters, MACs and training memory, which follow every edit.
class TotalsBar : public QWidget {
    Q_OBJECT

public:
    explicit TotalsBar(const Document* document, QWidget* parent = nullptr);

    /// All three in one line.
    QString summary() const;

private:
    struct Figure {
        PlainLabel* value = nullptr;
        PlainLabel* caption = nullptr;
    };

    void refresh();

    const Document* m_document;
    std::array<Figure, 3> m_figures;
};

} // namespace strata
