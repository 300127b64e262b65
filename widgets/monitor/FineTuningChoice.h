#pragma once

#include <QComboBox>

namespace strata {

class Document;

/// How much of a model with starting weights learns. It sets `frozen` and `rate_scale` on the model's stages.
class FineTuningChoice : public QComboBox {
    Q_OBJECT

public:
    explicit FineTuningChoice(Document* document, QWidget* parent = nullptr);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void follow();

    Document* m_document;
};

} // namespace strata
