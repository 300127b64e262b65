#pragma once

#include "runner/RunData.h"

#include <QFrame>

namespace strata {

/// A few validation samples, each with its mask beside the latest prediction. It hides itself while there are none.
class MaskStrip : public QFrame {
    Q_OBJECT

public:
    struct Pair {
        QImage truth;
        QImage prediction;
    };

    explicit MaskStrip(QWidget* parent = nullptr);

    void showRun(const RunData& run);
    const std::vector<Pair>& pairs() const { return m_pairs; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::shared_ptr<const PredictedMasks> m_previews;
    std::vector<Pair> m_pairs;
};

} // namespace strata
