#pragma once

#include <QFrame>

class QComboBox;

namespace strata {

class CheckpointScorer;
class PlainLabel;

/// Chooses the checkpoint and the split, and shows their scores, or else how far the scoring is.
class InspectHeader : public QFrame {
    Q_OBJECT

public:
    explicit InspectHeader(CheckpointScorer* scorer, QWidget* parent = nullptr);

    void setRunName(const QString& name);

private:
    void showCheckpoints();
    void showSplits();
    void showFigures();

    CheckpointScorer* m_scorer;
    PlainLabel* m_name;
    QComboBox* m_checkpoint;
    QComboBox* m_weights;
    QComboBox* m_split;
    QWidget* m_figures;
};

} // namespace strata
